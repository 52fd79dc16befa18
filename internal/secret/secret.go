// Package secret hides password-like values in text that is stored or shown.
package secret

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/howdah-dev/howdah/internal/props"
)

// Mask stands in for a hidden value.
const Mask = "*****"

// shortest is the length below which a secret is hidden only where it stands alone:
// hiding every "ab" in a text would garble it, and give the secret away.
const shortest = 4

// IsName reports whether a property, variable or option of this name holds a secret.
func IsName(name string) bool {
	squeezed := strings.Map(func(r rune) rune {
		if strings.ContainsRune("._-", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
	for _, pointer := range []string{"file", "path", "dir", "alias", "provider", "url", "uri", "name", "class", "enabled", "id"} {
		if strings.HasSuffix(squeezed, pointer) {
			return false
		}
	}
	for _, word := range []string{"password", "passwd", "passphrase", "secret", "apikey", "accesskey", "privatekey", "accountkey"} {
		if strings.Contains(squeezed, word) {
			return true
		}
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("._-", r) })
	if slices.Contains(words, "pwd") || slices.Contains(words, "pass") {
		return true
	}
	if strings.HasSuffix(squeezed, "pass") {
		return !strings.HasSuffix(squeezed, "bypass")
	}
	return strings.HasSuffix(squeezed, "pwd") || strings.HasSuffix(squeezed, "token")
}

// Masker hides the secrets of one job.
type Masker struct {
	values   []string
	replacer *strings.Replacer
}

// NewMasker returns a masker that knows the values of the password-like properties, and the
// passwords inside the others. A nil masker knows none, and still hides what text itself marks as secret.
func NewMasker(conf props.Map) *Masker { return (*Masker)(nil).With(conf) }

// With returns a masker that also knows the secrets in conf.
func (m *Masker) With(conf props.Map) *Masker {
	var found []string
	for name := range conf {
		value := conf.Get(name)
		if IsName(name) && value != "" && value != "true" && value != "false" {
			found = append(found, value, html.UnescapeString(value)) // as an expression gives it
		}
		for _, span := range marked(value) {
			found = append(found, value[span[0]:span[1]])
		}
	}
	if len(found) == 0 {
		return m
	}
	if m != nil {
		found = append(found, m.values...)
	}
	// The longest goes first, so that a secret which begins with another is hidden whole.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	found = slices.Compact(found)
	var pairs []string
	for _, value := range found {
		if len(value) >= shortest {
			pairs = append(pairs, value, Mask)
		}
	}
	return &Masker{values: found, replacer: strings.NewReplacer(pairs...)}
}

// Known returns the masker's secrets as properties, from which NewMasker makes the same masker.
func (m *Masker) Known() props.Map {
	known := props.Map{}
	if m != nil {
		for i, value := range m.values {
			known["secret"+strconv.Itoa(i)] = value
		}
	}
	return known
}

// Values hides only the known secrets, for text that must otherwise stay exactly as it is.
func (m *Masker) Values(text string) string {
	if m == nil {
		return text
	}
	return m.replacer.Replace(text)
}

// Whole returns how much of text can be masked now. The rest may be the start of a secret whose end has yet to be read.
func (m *Masker) Whole(text string) int {
	for cut := m != nil; cut; {
		cut = false
		for _, value := range m.values {
			for length := min(len(value)-1, len(text)); length > 0 && !strings.HasSuffix(text, value); length-- {
				if strings.HasSuffix(text, value[:length]) {
					text, cut = text[:len(text)-length], true
					break
				}
			}
		}
	}
	return len(text)
}

// HoldsMask reports whether text has had a secret hidden in it. A longer row of stars is a user's own.
func HoldsMask(text string) bool {
	for stars := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '*' }) {
		if stars == Mask {
			return true
		}
	}
	return false
}

// Text hides the known secrets, and any value that the text introduces as a password.
func (m *Masker) Text(text string) string {
	if m != nil {
		if slices.Contains(m.values, text) {
			return Mask
		}
		text = m.replacer.Replace(text)
	}
	spans := marked(text)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span[0]] + Mask)
		done = span[1]
	}
	return out.String() + text[done:]
}

// Value hides the whole of a value whose name marks it as secret, else as Text does.
func (m *Masker) Value(name, value string) string {
	if value != "" && value != "true" && value != "false" && IsName(name) {
		return Mask
	}
	return m.Text(value)
}

// Argument hides one argument of a command, given the one before it.
func (m *Masker) Argument(previous, argument string) string {
	if strings.HasPrefix(previous, "-") && !strings.ContainsAny(previous, "=; ") && IsName(previous) {
		return Mask
	}
	if name, _, ok := strings.Cut(argument, "="); ok && !strings.ContainsAny(name, " /:") && IsName(name) {
		return name + "=" + Mask
	}
	return m.Text(argument)
}

// Properties returns a copy of conf that is safe to show.
func (m *Masker) Properties(conf props.Map) props.Map {
	masked := make(props.Map, len(conf))
	for name := range conf {
		masked[name] = m.Value(name, conf.Get(name))
	}
	return masked
}

var (
	introduction = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:://[^/\s:@]*:|jdbc:oracle:\w+:[^/\s@]+/)([^/\s]+)@|(--[\w.-]+)[\s;]+|([\w.-]+)=`)
	})
	introduced = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:"[^"]*"|'[^']*'|[^\s&;]+)`)
	})
)

// marked finds the passwords in URLs, in name=value pairs and after options such as --password.
func marked(text string) (spans [][2]int) {
	if !strings.ContainsAny(text, "=@") && !strings.Contains(text, "--") {
		return nil
	}
	done := 0
	for _, at := range introduction().FindAllStringSubmatchIndex(text, -1) {
		span := [2]int{at[2], at[3]}
		if at[2] < 0 {
			if name := text[max(at[4], at[6]):max(at[5], at[7])]; at[0] < done || !IsName(name) {
				continue
			}
			span = [2]int{at[1], at[1] + len(introduced().FindString(text[at[1]:]))}
		}
		if value := text[span[0]:span[1]]; span[0] >= done && value != "" && !strings.HasPrefix(value, "${") {
			spans, done = append(spans, span), span[1]
		}
	}
	return spans
}
