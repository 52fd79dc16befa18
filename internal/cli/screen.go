package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/howdah-dev/howdah/internal/core/workflow"
)

// stepsShown is the most running steps that the foot of the screen lists.
const stepsShown = 10

// screen is a terminal whose last few lines are redrawn.
type screen struct {
	out    *os.File
	colour bool
	drawn  int
}

// newScreen returns nil if out is no terminal.
func newScreen(out *os.File) *screen {
	if !term.IsTerminal(int(out.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &screen{out: out, colour: os.Getenv("NO_COLOR") == ""}
}

// draw adds lines that stay, and replaces the foot below them.
func (s *screen) draw(lines, foot []string) {
	if s == nil || s.drawn+len(lines)+len(foot) == 0 {
		return
	}
	var out strings.Builder
	if s.drawn > 0 {
		fmt.Fprintf(&out, "\r\x1b[%dA\x1b[J", s.drawn)
	}
	for _, line := range lines {
		out.WriteString(s.tint(plain(line)) + "\n")
	}
	columns, rows, _ := term.GetSize(int(s.out.Fd()))
	foot = foot[max(0, len(foot)-max(1, cmp.Or(rows, 24)-2)):]
	for _, line := range foot {
		out.WriteString(fit(strings.ReplaceAll(plain(line), "\t", " "), cmp.Or(columns, 80)-1) + "\n")
	}
	s.drawn = len(foot)
	_, _ = s.out.WriteString(out.String()) // a terminal that has gone must not end the run
}

// tint colours the word that follows a line's time.
func (s *screen) tint(line string) string {
	at, rest, _ := strings.Cut(line, " ")
	word, rest, _ := strings.Cut(rest, " ")
	code := map[string]string{"ok": "32", "failed": "31", "killed": "31", "retry": "33", "suspend": "33"}[word]
	if code == "" || !s.colour {
		return line
	}
	return at + " \x1b[" + code + "m" + word + "\x1b[0m " + rest
}

// underWay describes the steps that are running, each with the last line that it printed, and counts the rest.
func (p *progress) underWay(now time.Time) []string {
	var running []stepKey
	waiting := map[workflow.StepStatus]int{}
	p.mu.Lock()
	for key, step := range p.open {
		if waiting[step.Status]++; step.Status == workflow.StepRunning {
			running = append(running, key)
		}
	}
	slices.SortFunc(running, func(a, b stepKey) int { return cmp.Or(cmp.Compare(a.run, b.run), a.seq-b.seq) })
	running = running[:min(len(running), stepsShown)]
	steps := make([]openStep, len(running))
	for i, key := range running {
		steps[i] = p.open[key]
	}
	ended, open, masker := p.ended, len(p.open), p.masker
	p.mu.Unlock()
	if open == 0 {
		return nil
	}

	var foot []string
	for i, step := range steps {
		log := strings.TrimRight(p.home.Attempt(running[i].run, step.Seq, step.Node).EndOfLog(), "\r\n")
		lastLine := masker.Text(shown(log[strings.LastIndexByte(log, '\n')+1:]))
		foot = append(foot, fmt.Sprintf("%8s running %s  %s", formatDuration(now.Sub(step.Started)), step.name, lastLine))
	}
	total := fmt.Sprintf("%d done, %d running", ended, waiting[workflow.StepRunning])
	if n := waiting[workflow.StepPrep]; n > 0 {
		total += fmt.Sprintf(", %d waiting for a slot (--parallel)", n)
	}
	if n := waiting[workflow.StepUserRetry] + waiting[workflow.StepStartRetry]; n > 0 {
		total += fmt.Sprintf(", %d waiting to retry", n)
	}
	return append(foot, total)
}
