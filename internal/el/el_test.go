package el_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/el"
)

type conformanceCase struct {
	ID, Expr, Want string
	Vars           map[string]string
	Error          bool
}

func conformanceCases(t testing.TB) (cases []conformanceCase) {
	data, err := os.ReadFile("testdata/el.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c conformanceCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func envOf(vars map[string]string) el.Env {
	return el.Env{
		Variable: func(name string) (string, bool) { v, ok := vars[name]; return v, ok },
		Function: func(name string) (el.Function, bool) {
			f, ok := map[string]el.Function{
				"t:null":  {Call: func([]el.Value) (el.Value, error) { return nil, nil }},
				"t:later": {Call: func([]el.Value) (el.Value, error) { return nil, el.ErrLater }},
				"t:data":  {Call: func([]el.Value) (el.Value, error) { return el.Map{"rows": "12", "a b": "x"}, nil }},
			}[name]
			return f, ok
		},
	}
}

func TestAgreesWithOozie(t *testing.T) {
	for _, c := range conformanceCases(t) {
		got, err := el.Parse(c.Expr).Eval(envOf(c.Vars))
		if (err != nil) != c.Error || err == nil && got != c.Want {
			t.Errorf("%s: %s = %q, %v; want %q, error %v", c.ID, c.Expr, got, err, c.Want, c.Error)
		}
	}
}

func TestValues(t *testing.T) {
	for source, want := range map[string]string{
		"${t:data().rows + 1}":               "13",
		"${t:data()['a b']}":                 "x",
		"${t:data().none == null}":           "true",
		"${t:null().any.depth}":              "",
		"${t:data()}":                        "{a b=x, rows=12}",
		"a ${t:later()['x']} ${1 + 1}":       "a ${t:later()['x']} 2",
		"${replaceAll('ab', null, 'x')}":     "ab",
		"${appendAll('a|b', '.x', '|')}":     "a.x|b.x",
		"${appendAll('a,b,,', '!', ',')}":    "a!,b!",
		"${appendAll('a,b', '!', null)}":     "a,b",
		"${'😀' lt '～'}":                      "true",
		"${'2.5d' * 2}":                      "5.0",
		"${false ? n:not(true)}":             "false",
		"${(-9223372036854775807 - 1) % -1}": "0",
	} {
		if got, err := el.Parse(source).Eval(envOf(nil)); err != nil || got != want {
			t.Errorf("%s = %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	vars := map[string]string{"user.name": "ann", "rate": "2.5", "big": strings.Repeat("x", el.MaxTextSize/2+1)}
	for source, want := range map[string]string{
		"/a/${dt}/b":                                `variable "dt" is not defined, in ${dt}`,
		"${user.name}":                              "wf:conf('user.name')",
		"${rate gt 2}":                              "as in 2.0",
		"${a = 1} and more":                         "compare with == or eq, in ${a = 1}",
		"${trim(‘a’)}":                              "curly quote",
		"${false and nope()}":                       "no function nope()",
		"${big}${big}":                              "limit of 64 MiB",
		"${'1_0.0' + 1}":                            "not a number",
		"${" + strings.Repeat("(", 100) + "1":       "nests deeper",
		"${" + strings.Repeat("1+", 100_000) + "1}": "limit of 100000 terms",
		"${replaceAll('" + strings.Repeat("a", 60) + "!', '(a|aa)+\\\\1$', '')}": "longer than the limit of 2s",
	} {
		if _, err := el.Parse(source).Eval(envOf(vars)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", source, err, want)
		}
	}
}

func TestGapsShowWhereAValueIsMissing(t *testing.T) {
	vars := map[string]string{"nested": "/data/" + el.Gap, "dt": "7"}
	for source, want := range map[string]string{
		"/a/${t:null()}":             "/a/_",
		"/a/${dt}":                   "/a/7",
		"${nested}/b":                "/data/_/b",
		"${concat('/a/', t:null())}": "/a/_",
		"${true ? concat('/a/', t:null()) : 'x'}": "/a/_",
		"${trim(nested)}":                         "/data/_",
		"${replaceAll(nested, 'data', 'x')}":      "/x/_",
		"/a/${firstNotNull(t:null(), t:null())}":  "/a/_",
		"/a${firstNotNull(t:null(), '')}":         "/a",
		"/a${dt == 7 ? '' : '_tmp'}":              "/a",
		"${nested == '/data/'}":                   "true",
	} {
		got, err := el.Parse(source).EvalMarked(envOf(vars))
		if got = strings.ReplaceAll(got, el.Gap, "_"); err != nil || got != want {
			t.Errorf("%s = %q, %v; want %q", source, got, err, want)
		}
	}
}

func FuzzEval(f *testing.F) {
	for _, c := range conformanceCases(f) {
		f.Add(c.Expr)
	}
	env := envOf(map[string]string{"n": "7", "word": "apple", "f": "2.5"})
	f.Fuzz(func(t *testing.T, source string) {
		template := el.Parse(source)
		template.Uses(env, func(string) bool { return false })
		got, err := template.Eval(env)
		if template.Err() != nil && err == nil {
			t.Errorf("%q has a syntax error but evaluates", source)
		}
		if !strings.Contains(source, "${") && got != el.StripGaps(source) {
			t.Errorf("plain text %q became %q", source, got)
		}
	})
}
