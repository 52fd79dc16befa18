package workflow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// graph writes random workflows, from their end backwards.
type graph struct {
	t     *rapid.T
	xml   strings.Builder
	count int
	// before lists, for each join, the actions that lie inside its fork.
	before map[string][]string
	forks  []string
}

func (g *graph) name(prefix string) string {
	g.count++
	return fmt.Sprint(prefix, g.count)
}

func (g *graph) action(ok, onError string) string {
	name := g.name("a")
	body := rapid.SampledFrom([]string{`<fs/>`, `<fs/>`, `<fs/><timeout>1</timeout>`, `<fs/><retry max="2"/>`, `<fs><mkdir path="${fs:dirSize('/x')}"/></fs>`}).Draw(g.t, "body")
	fmt.Fprintf(&g.xml, `<action name="%s">%s<ok to="%s"/><error to="%s"/></action>`, name, body, ok, onError)
	for _, join := range g.forks {
		g.before[join] = append(g.before[join], name)
	}
	return name
}

func (g *graph) decision(yes, no string) string {
	name := g.name("d")
	fmt.Fprintf(&g.xml, `<decision name="%s"><switch><case to="%s">${fs:dirSize('/x') gt 0}</case><default to="%s"/></switch></decision>`, name, yes, no)
	return name
}

func (g *graph) fork(paths []string) string {
	name := g.name("f")
	fmt.Fprintf(&g.xml, `<fork name="%s"><path start="%s"/></fork>`, name, strings.Join(paths, `"/><path start="`))
	return name
}

func (g *graph) join(next string) string {
	name := g.name("j")
	fmt.Fprintf(&g.xml, `<join name="%s" to="%s"/>`, name, next)
	return name
}

// nested returns the first node of a well-formed part that ends at next.
func (g *graph) nested(next string, depth int) string {
	switch shape := rapid.IntRange(0, 5).Draw(g.t, "shape"); {
	case depth == 0 || shape == 0:
		return g.action(next, rapid.SampledFrom([]string{"fail", next}).Draw(g.t, "error"))
	case shape == 1:
		return g.action(next, g.action("fail", "fail"))
	case shape == 2:
		return g.nested(g.nested(next, depth-1), depth-1)
	case shape == 3:
		return g.decision(g.nested(next, depth-1), next)
	}
	join := g.join(next)
	g.forks = append(g.forks, join)
	paths := make([]string, rapid.IntRange(2, 4).Draw(g.t, "width"))
	for i := range paths {
		paths[i] = g.nested(join, depth-1)
	}
	g.forks = g.forks[:len(g.forks)-1]
	return g.fork(paths)
}

// tangled returns the first node of any graph without a cycle.
func (g *graph) tangled() string {
	names := []string{"end", "fail"}
	pick := func() string { return rapid.SampledFrom(names).Draw(g.t, "to") }
	for range rapid.IntRange(1, 14).Draw(g.t, "nodes") {
		switch rapid.IntRange(0, 5).Draw(g.t, "kind") {
		case 0:
			names = append(names, g.join(pick()))
		case 1:
			names = append(names, g.fork([]string{pick(), pick()}))
		case 2:
			names = append(names, g.decision(pick(), pick()))
		default:
			names = append(names, g.action(pick(), pick()))
		}
	}
	return names[len(names)-1]
}

func TestRandomRuns(t *testing.T) {
	for _, wellFormed := range []bool{true, false} {
		t.Run(fmt.Sprint("wellFormed=", wellFormed), rapid.MakeCheck(func(t *rapid.T) {
			g := &graph{t: t, before: map[string][]string{}}
			var first string
			if wellFormed {
				first = g.nested("end", 4)
			} else {
				first = g.tangled()
			}
			w := newWorld(t, parse(t, `<start to="`+first+`"/>`+g.xml.String(), false), nil)
			for reruns := 0; ; reruns++ {
				playOut(t, w)
				checkHistory(t, w, g.before)
				if wellFormed && w.record.Code == "E0709" {
					t.Fatalf("a well-formed workflow stalled")
				}
				if reruns == 2 || w.record.Status == workflow.Succeeded {
					return
				}
				w.rerun()
			}
		}))
	}
}

// playOut makes random moves until the run ends.
func playOut(t *rapid.T, w *world) {
	for moves := 0; !w.record.Status.Over(); moves++ {
		possible := possibleMoves(t, w)
		if len(possible) == 0 || moves > 100_000 {
			t.Fatalf("the run is %s and cannot end: %+v", w.record.Status, w.rows)
		}
		switch luck := rapid.IntRange(0, 199).Draw(t, "luck"); {
		case luck == 100:
			w.apply(workflow.Kill{})
		case luck%20 == 7:
			w.crash()
		default:
			possible[rapid.IntRange(0, len(possible)-1).Draw(t, "move")]()
		}
	}
	if len(w.alive)+len(w.requested)+len(w.timers) > 0 {
		t.Fatalf("the run ended with attempts %v, requests %v and timers %v", w.alive, w.requested, w.timers)
	}
}

func possibleMoves(t *rapid.T, w *world) (moves []func()) {
	for _, seq := range keys(w.asked) {
		moves = append(moves, func() { w.answer(seq, workflow.Answer{Value: rapid.Int64Range(0, 1).Draw(t, "size")}) })
	}
	for _, seq := range keys(w.requested) {
		moves = append(moves, func() {
			w.admit(seq)
			w.apply(workflow.Began{Seq: seq, At: w.now})
		})
	}
	for _, seq := range keys(w.timers) {
		moves = append(moves, func() { w.wake(seq) })
	}
	for _, seq := range keys(w.watched) {
		moves = append(moves, func() {
			outcome := workflow.Outcome{Stopped: w.stopping[seq] && rapid.Bool().Draw(t, "in time")}
			if luck := rapid.IntRange(0, 24).Draw(t, "outcome"); luck > 18 && !outcome.Stopped {
				outcome.Fault = &model.Fault{Severity: model.Severity(max(0, luck-21)), Code: "X"}
			}
			w.end(seq, outcome)
		})
	}
	if w.record.Status == workflow.Suspended && w.record.Ending == "" {
		moves = append(moves, func() { w.apply(workflow.Resume{}) })
	}
	return moves
}

func checkHistory(t *rapid.T, w *world, before map[string][]string) {
	current := map[string]workflow.Step{}
	for _, step := range w.rows {
		if w.launches[step.Seq] > 1 || !step.Status.Over() {
			t.Fatalf("launched %d times: %+v", w.launches[step.Seq], step)
		}
		if _, twice := current[step.Node]; twice {
			t.Fatalf("%s ran again though its last step stands", step.Node)
		}
		if !step.Superseded {
			current[step.Node] = step
		}
	}
	for join, inside := range before {
		fired, ok := current[join]
		early := func(name string) bool {
			step, ran := current[name]
			return ran && (step.Seq > fired.Seq || step.Transition == "fail" || step.Transition == "")
		}
		if at := slices.IndexFunc(inside, early); ok && at >= 0 {
			t.Fatalf("%s fired without %s: %+v", join, inside[at], w.rows)
		}
	}
	if _, ended := current["end"]; ended != (w.record.Status == workflow.Succeeded) {
		t.Fatalf("the run is %s, but reached its end: %v", w.record.Status, ended)
	}
}
