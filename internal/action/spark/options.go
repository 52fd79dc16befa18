package spark

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// option is one of spark-submit's. Name begins with "--".
type option struct{ Name, Value string }

type optionPatterns struct{ name, quotedStart, quoted *regexp.Regexp }

var patterns = sync.OnceValue(func() optionPatterns {
	return optionPatterns{
		name:        regexp.MustCompile(`--[a-zA-Z0-9.][-a-zA-Z0-9.]*=?`),
		quotedStart: regexp.MustCompile(`^\s*(?:[a-zA-Z0-9.]+=)?"[^"]*"`),
		quoted:      regexp.MustCompile(`^(?:[a-zA-Z0-9.]+=)?"[^"\n]+"$`),
	}
})

// splitOptions splits <spark-opts> by Oozie's rule: a value is all the text up to the next --name, spaces and all,
// and loses its quotes only if it is "text" or key="text". Unlike in Oozie, a --name inside those quotes is text.
// ignored is what comes before the first option.
func splitOptions(text string) (options []option, ignored string) {
	p := patterns()
	for skip := 0; ; {
		at := p.name.FindStringIndex(text[skip:])
		value := text
		if at != nil {
			value = text[:skip+at[0]]
		}
		if value = strings.TrimSpace(value); p.quoted.MatchString(value) {
			value = strings.ReplaceAll(value, `"`, "")
		}
		if len(options) == 0 {
			ignored = value
		} else {
			options[len(options)-1].Value = value
		}
		if at == nil {
			return options, ignored
		}
		options = append(options, option{Name: strings.TrimSuffix(text[skip+at[0]:skip+at[1]], "=")})
		text = text[skip+at[1]:]
		skip = len(p.quotedStart.FindString(text))
	}
}

func (o option) isSwitch() bool {
	return slices.Contains([]string{"--verbose", "--supervise", "--help", "--version", "--load-spark-defaults"}, o.Name)
}

// check refuses what spark-submit would misread, by taking the next option for a value or a value for the application.
func (o option) check() error {
	switch {
	case o.isSwitch() && o.Value != "":
		return fmt.Errorf("%s takes no value, but %q follows it", o.Name, o.Value)
	case !o.isSwitch() && o.Value == "":
		return fmt.Errorf("%s has no value", o.Name)
	case o.Name == "--conf" && !strings.Contains(o.Value, "="):
		return fmt.Errorf("--conf %q is not of the form name=value", o.Value)
	}
	return nil
}
