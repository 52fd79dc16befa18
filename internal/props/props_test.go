package props_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/props"
	_ "github.com/howdah-dev/howdah/internal/seeded"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]props.Map{
		"a=1\nb : 2\nc 3\nd":        {"a": "1", "b": "2", "c": "3", "d": ""},
		"# no\n! no\\\na==b":        {"a": "=b"},
		"a=one \\\r\n   two\r\nb=2": {"a": "one two", "b": "2"},
		"lo\\\n ng=1":               {"long": "1"},
		"a=ends\\":                  {"a": "ends"},
		"=====":                     {"": "===="},
		`a\ b=\u4e2d\ud83d\ude00\t`: {"a b": "中😀\t"},
		"a=${HOME}\rb=\xff":         {"a": "${HOME}", "b": "\xff"},
	} {
		got, err := props.Parse(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestFormatReadsBack(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]byte("a \t\r\n\f\\=:#!u0\xff\x00"))), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		want := props.Map(rapid.MapOf(text, text).Draw(t, "properties"))
		got, err := props.Parse(props.Format(want))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "表=订单\ndt=1\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"BOM":         "\uFEFF" + clean,
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":      utf16,
		"GBK comment": "# \xb6\xa9\xb5\xa5\n" + clean,
		"joined":      "\uFEFF表=订单\n\uFEFF# part two\n\uFEFFdt=1",
	} {
		got, problems := props.ParseFile("job.properties", []byte(text))
		if diff := cmp.Diff(props.Map{"表": "订单", "dt": "1"}, got); problems != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, problems, diff)
		}
	}
}

func TestBadFilesNameEachCause(t *testing.T) {
	_, problems := props.ParseFile("f", []byte("a=\xb6\xa9\nb=C:\\users\ndt＝1\n"))
	for _, want := range []string{"f:1:1: E0307 the line is not UTF-8", `f:2:1: E0307 \u must`, "f:3:1: E0307 the name"} {
		if !strings.Contains(problems.Error(), want) {
			t.Errorf("no %q in\n%v", want, problems)
		}
	}
}

func TestExpand(t *testing.T) {
	got, err := props.Expand(props.Map{
		"env": " prod ", "url_prod": "db/${env}", "url": "${url_${env}}",
		"open": "${nope}/${env}/${wf:id()}", "none": "", "out": "/t/${none}",
	})
	want := props.Map{
		"env": "prod", "url_prod": "db/prod", "url": "db/prod",
		"open": "${nope}/prod/${wf:id()}", "none": "", "out": "/t/" + el.Gap,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestExpandRefusesCyclesAndBombs(t *testing.T) {
	bomb := props.Map{"p0": "x"}
	for i := range 60 {
		bomb[fmt.Sprint("p", i+1)] = fmt.Sprintf("${p%d}${p%d}", i, i)
	}
	for want, m := range map[string]props.Map{"a -> b -> a": {"a": "${b}", "b": "x${a}"}, "limit of 64 MiB": bomb} {
		if _, err := props.Expand(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
