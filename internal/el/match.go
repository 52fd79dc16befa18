package el

import "fmt"

// Matcher returns Java's Pattern.matches for a pattern: it tells whether the whole of a text matches.
func Matcher(pattern string) (func(text string) (bool, error), error) {
	if _, err := compileJavaPattern(pattern); err != nil {
		return nil, fmt.Errorf("%s is not a regular expression: %w", describe(pattern), err)
	}
	re, err := compileJavaPattern(`\A(?:` + pattern + `)\z`)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be matched against a whole text: %w", describe(pattern), err)
	}
	re.MatchTimeout = matchTimeLimit
	return func(text string) (bool, error) {
		matches, err := re.MatchString(text)
		if err != nil {
			return false, errSlowPattern
		}
		return matches, nil
	}, nil
}
