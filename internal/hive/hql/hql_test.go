package hql

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestSplit(t *testing.T) {
	for script, want := range map[string]string{
		"select 1; select 2":                      "select 1|select 2",
		";;\n \n":                                 "",
		`select 'a;b', "c;'d"; select 'e\';f'`:    `select 'a;b', "c;'d"|select 'e\';f'`,
		`select '\\'; select 2`:                   `select '\\'|select 2`,
		"select `a;'b`; select 2":                 "select `a;'b`|select 2",
		"-- it's; here\nselect 1 -- isn't;\n, 2;": "select 1\n, 2",
		"select '--', '#'\n# it's;\nfrom t":       "select '--', '#'\nfrom t",
		"select /* it's;\nlong */ 1; select 2":    "select\n1|select 2",
		"select /*+ MAPJOIN(b) */ 1":              "select /*+ MAPJOIN(b) */ 1",
		"dfs -rm /a/*;\ndfs -rm /b/*/c;":          "dfs -rm /a/*|dfs -rm /b/*/c",
		"set t=Ann's;\nselect 'x';":               "set t=Ann's|select 'x'",
		`set d=a\;b; select 1`:                    "set d=a;b|select 1",
		"!sh echo it's\nselect 1\n!= 2;":          "!sh echo it's|select 1\n!= 2",
		"select 'a \n\n -- b;\n'":                 "select 'a\n-- b;\n'",
	} {
		statements, err := Split(script, Beeline)
		var got []string
		for _, statement := range statements {
			got = append(got, statement.Text)
		}
		if strings.Join(got, "|") != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", script, got, err, want)
		}
	}
}

func TestStatementsKnowTheirLines(t *testing.T) {
	got, err := Split("\n-- a\nselect 'x \n\n y'\n\nfrom t; use d", HiveCLI)
	want := []Statement{{"select 'x \n\n y'\nfrom t", []int{3, 4, 5, 7}}, {"use d", []int{7}}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestWhatIsNeverClosedIsPlaced(t *testing.T) {
	for _, opener := range []string{"'", `"`, "`", "/*"} {
		if _, err := Split("select 1;\nselect "+opener+"a;\nselect 2;", Beeline); err == nil || !strings.HasPrefix(err.Error(), "2: ") {
			t.Errorf("%s gave %v", opener, err)
		}
	}
}

func TestDecode(t *testing.T) {
	const clean = "select '中'\nfrom t;\n"
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, saved := range []string{windows, "\uFEFF" + windows, wide, strings.ReplaceAll(clean, "\n", "\r")} {
		if got, err := Decode([]byte(saved)); got != clean || err != nil {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
	if _, err := Decode([]byte(wide[2:])); err == nil {
		t.Error("UTF-16 with no mark was taken")
	}
	statements, _ := Split("-- \xd6\xd0\nselect 1;\nselect\n'\xd6\xd0'", Beeline)
	if line := FirstGarbled(statements); line != 4 {
		t.Errorf("GBK was found at line %d", line)
	}
}
