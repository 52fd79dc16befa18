package xmltree_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/howdah-dev/howdah/internal/format/xmltree"
)

func encode(t testing.TB, as encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := as.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func declared(name string) string { return `<?xml version="1.0" encoding="` + name + `"?>` }

func savedForms(t testing.TB) map[string]string {
	const body = "<a>\n <!-- 注释 --><b>订单\n日报</b></a>"
	return map[string]string{
		"plain":                body,
		"BOM":                  "\uFEFF" + declared("UTF-8") + body,
		"CRLF":                 strings.ReplaceAll(body, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(body, "\n", "\r"),
		"GBK":                  encode(t, simplifiedchinese.GBK, declared("GBK")+body),
		"GB2312":               encode(t, simplifiedchinese.GBK, declared("gb2312")+body),
		"UTF-16LE":             encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), declared("UTF-16")+body),
		"UTF-16BE with no BOM": encode(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), declared("UTF-16")+body),
		"resaved as UTF-8":     declared("UTF-16") + body,
		"BOM over declaration": "\uFEFF" + declared("GBK") + body,
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, source := range savedForms(t) {
		root, problems := xmltree.Parse("f", []byte(source))
		if problems != nil {
			t.Errorf("%s: %v", name, problems)
		} else if b := root.Child("b"); b.Text != "订单\n日报" || b.Pos.String() != "f:2:13" {
			t.Errorf("%s: %q at %s", name, b.Text, b.Pos)
		}
	}
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"":                 "holds no XML element",
		"<a>\n<b></a>":     "<b> on line 2 is not closed",
		"<a>x & y</a>":     "write & as &amp;",
		"<a>${1 < 2}</a>":  "write < as &lt;",
		"<a b=“c”/>":       `plain " quotes`,
		"<a/><b/>":         "after the end of the root",
		`<a b="1" b="2"/>`: `"b" twice`,
		"<a>\xb6\xa9</a>":  "not UTF-8",
		declared("x-what"): "is not known",
		"junk<a/>":         "outside the root",
		`<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]><a>&e;</a>`: "DOCTYPE",
		declared("GBK") + "<a>订单</a>":                              "reads as UTF-8",
		strings.Repeat("<a>", xmltree.MaxNesting+1):                "E0736 elements nest deeper than the limit of 64",
		strings.Repeat(" ", xmltree.MaxFileSize+1):                 "E0736 the file is larger than the limit of 64 MiB",
	} {
		if _, problems := xmltree.Parse("f", []byte(source)); !strings.Contains(problems.Error(), want) {
			t.Errorf("%.60q: got %q, want %q", source, problems.Error(), want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range savedForms(f) {
		f.Add([]byte(source))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, problems := xmltree.Parse("f", data)
		if root == nil && len(problems) == 0 || len(problems) > 0 && problems[0].Pos.Line == 0 {
			t.Fatalf("neither a tree nor a placed error: %v", problems)
		}
	})
}
