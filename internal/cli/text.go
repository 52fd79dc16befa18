package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/width"
)

var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })

// plain makes one line of users' text safe for a terminal: nothing in it can move the cursor or retitle the window.
func plain(line string) string {
	line = strings.TrimRight(line, "\r")
	if strings.Contains(line, "\x1b") {
		line = colourCodes().ReplaceAllString(line, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, line)
}

// printLines has no error to return: there is nowhere left to report it.
func printLines(out io.Writer, text string) {
	var safe strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		safe.WriteString(plain(line) + "\n")
	}
	_, _ = io.WriteString(out, safe.String())
}

// fit cuts a line to a number of columns, where a Chinese character takes two.
func fit(line string, columns int) string {
	used := 0
	for i, r := range line {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			used++
		}
		if used++; used >= columns {
			return line[:i] + "…"
		}
	}
	return line
}

// shown returns the last thing that a progress bar wrote over itself, which is what a terminal would show.
func shown(line string) string {
	line = strings.TrimRight(line, "\r")
	return line[strings.LastIndexByte(line, '\r')+1:]
}

func formatDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", max(0, d.Milliseconds()))
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
