//go:build integration

package props_test

import (
	"encoding/base64"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/howdah-dev/howdah/internal/props"
)

func TestParseAgreesWithJava(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	pieces := []string{"a", "b", "订", "=", ":", " ", "\t", "\f", "\n", "\n", "\r\n", "\r", `\`, `\`, "#", "!", `\u4e2d`, `a\ud83d\ude00`, "n", "u"}
	luck := rand.New(rand.NewPCG(1, 2))
	texts, input := make([]string, 20_000), &strings.Builder{}
	for i := range texts {
		for range luck.IntN(12) {
			texts[i] += pieces[luck.IntN(len(pieces))]
		}
		texts[i] += "z" // Java versions disagree over a file that ends in a lone backslash
		input.WriteString(encode(texts[i]) + "\n")
	}
	java := exec.CommandContext(t.Context(), "java", "testdata/Load.java")
	java.Stdin = strings.NewReader(input.String())
	output, err := java.Output()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range strings.Split(string(output), "\n")[:len(texts)] {
		parsed, err := props.Parse(texts[i])
		var entries []string
		for name, value := range parsed {
			entries = append(entries, encode(name)+":"+encode(value))
		}
		if err != nil {
			entries = []string{"error"}
		}
		if slices.Sort(entries); strings.Join(entries, " ") != want {
			t.Errorf("%q: got %q, but Java has %s", texts[i], parsed, want)
		}
	}
}
