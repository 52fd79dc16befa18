package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/home"
	"github.com/howdah-dev/howdah/internal/secret"
)

const mountNotice = "mounted URIs are rewritten in steps' arguments, environment and configuration; addresses inside scripts stay real"

// redrawEvery also batches the lines of quick steps into few writes.
const redrawEvery = 100 * time.Millisecond

// progress prints a line for each change in a run. On a terminal it also shows the steps that are under way.
// It prints on a goroutine of its own, so a slow or stopped terminal holds up no step.
type progress struct {
	home   home.Home
	silent bool
	screen *screen // nil unless standard output is a terminal
	wake   chan struct{}
	stop   chan struct{}
	done   chan struct{}

	mu      sync.Mutex
	lines   []string
	notices []string
	masker  *secret.Masker
	prefix  map[string]string // for each run, the names of the steps that it lies in
	open    map[stepKey]openStep
	ended   int
}

type stepKey struct {
	run string
	seq int
}

// openStep is a step that has not ended.
type openStep struct {
	name string
	workflow.Step
}

func newProgress(h home.Home, silent bool) *progress {
	p := &progress{
		home: h, silent: silent, wake: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{}),
		prefix: map[string]string{}, open: map[stepKey]openStep{},
	}
	if !silent {
		p.screen = newScreen(os.Stdout)
	}
	go p.print()
	return p
}

func (p *progress) close() {
	close(p.stop)
	<-p.done
}

func (p *progress) print() {
	defer close(p.done)
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for last := false; !last; {
		select {
		case <-ticker.C:
		case <-p.wake:
		case <-p.stop:
			last = true
		}
		p.mu.Lock()
		lines, notices := p.lines, p.notices
		p.lines, p.notices = nil, nil
		p.mu.Unlock()
		if len(notices) > 0 {
			p.screen.draw(nil, nil)
			printLines(os.Stderr, strings.Join(notices, "\n"))
		}
		switch {
		case p.screen != nil && !last:
			p.screen.draw(lines, p.underWay(time.Now()))
		case p.screen != nil:
			p.screen.draw(lines, nil)
		case len(lines) > 0:
			printLines(os.Stdout, strings.Join(lines, "\n"))
		}
	}
}

func (p *progress) printSoon() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Notice implements service.Watcher.
func (p *progress) Notice(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notices = append(p.notices, "howdah: "+text)
	p.printSoon()
}

// Began implements service.Watcher.
func (p *progress) Began(id string, inputs *workflow.Inputs, steps []*workflow.Step) {
	if len(inputs.Mounts) > 0 {
		p.Notice(mountNotice)
	}
	if p.silent {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.masker = inputs.Masker()
	p.lines = append(p.lines, fmt.Sprintf("Run %s of %s", id, inputs.File))
	for _, step := range steps {
		if !step.Status.Over() {
			p.follow(id, step)
		}
	}
	p.printSoon()
}

// Changed implements service.Watcher.
func (p *progress) Changed(changes []workflow.Change) {
	if p.silent {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, change := range changes {
		for _, step := range change.Steps {
			// A rerun touches old steps too, which are no news.
			if !step.Status.Over() || step.Rerun == change.Record.Rerun {
				p.follow(change.Record.ID, step)
			}
		}
	}
}

func (p *progress) follow(run string, step *workflow.Step) {
	key, name := stepKey{run, step.Seq}, p.prefix[run]+step.Node
	if child := step.Child(); child != "" {
		p.prefix[child] = name + "/"
	}
	before := p.open[key].Status
	if step.Status.Over() {
		if delete(p.open, key); step.IsAction() && !step.Superseded {
			p.ended++
		}
	} else if step.IsAction() {
		p.open[key] = openStep{name, *step}
	}
	word, detail := describeStep(step)
	// A terminal shows running steps below, so it needs no line for a start.
	if word == "" || step.Status == before || step.Status == workflow.StepRunning && p.screen != nil {
		return
	}
	at := cmp.Or(step.Ended, step.Started, time.Now())
	p.lines = append(p.lines, strings.TrimRight(fmt.Sprintf("%s %-7s %s  %s", at.Format(time.TimeOnly), word, name, detail), " "))
}

// describeStep returns no word for a change that is not worth a line.
func describeStep(step *workflow.Step) (word, detail string) {
	cause, _, _ := strings.Cut(step.ErrorMessage, "\n")
	switch status := step.Status; {
	case status == workflow.StepError || status == workflow.StepFailed:
		return "failed", cause
	case status == workflow.StepUserRetry:
		return "retry", fmt.Sprintf("%d of %d at %s", step.UserRetries, step.UserRetryMax, step.Due.Format(time.TimeOnly))
	case status == workflow.StepStartRetry:
		return "retry", "at " + step.Due.Format(time.TimeOnly)
	case status == workflow.StepStartManual:
		return "suspend", cause
	case status == workflow.StepOK && step.IsDecision():
		return "decide", "-> " + step.Transition
	case !step.IsAction():
		return "", ""
	case status == workflow.StepOK:
		return "ok", formatDuration(step.Ended.Sub(step.Started))
	case status == workflow.StepRunning:
		return "start", ""
	case status == workflow.StepKilled && !step.Started.IsZero():
		return "killed", ""
	}
	return "", ""
}
