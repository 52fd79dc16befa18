package engine

import (
	"time"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
)

// perform does at once what only changes memory, and leaves the rest until after the commit.
func (e *Engine) perform(run *liveRun, effect workflow.Effect) {
	switch effect := effect.(type) {
	case workflow.Ask:
		e.ask(run, effect)
	case workflow.Request:
		if effect.Type == model.SubWorkflowType {
			// It takes no slot: a parent that held the last one would wait for ever for its child.
			e.send(run.ID, workflow.Admitted{Seq: effect.Seq})
		} else {
			e.slots.Request(stepKey{run.ID, effect.Seq})
		}
	case workflow.Withdraw:
		e.slots.Release(stepKey{run.ID, effect.Seq})
	case workflow.Launch:
		e.launch(effect.Attempt)
	case workflow.Stop:
		e.stop(run, effect.Seq)
	case workflow.Wake:
		e.setTimer(run, effect.Seq, effect.At)
	}
}

func (e *Engine) admit() {
	if e.paused {
		return
	}
	for key, ok := e.slots.Next(); ok; key, ok = e.slots.Next() {
		if a := e.attempts[key]; a != nil {
			a.giveSlotBack()
		} else {
			e.send(key.run, workflow.Admitted{Seq: key.seq, Place: e.Runner.Place(e.runs[key.run].Steps[key.seq-1].Type)})
		}
	}
}

func (e *Engine) ask(run *liveRun, ask workflow.Ask) {
	run.asking++
	inputs := run.Inputs
	e.afterCommit(func() {
		go func() {
			answer := e.Runner.Answer(run.questions, inputs, ask.Question)
			e.post(func() {
				if run.asking--; e.runs[run.ID] == run {
					e.send(run.ID, workflow.Answered{Seq: ask.Seq, Question: ask.Question, Answer: answer})
				}
			})
		}()
	})
}

func (e *Engine) setTimer(run *liveRun, seq int, at time.Time) {
	if old := run.timers[seq]; old != nil {
		old.Stop()
		delete(run.timers, seq)
	}
	if at.IsZero() {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(time.Until(at), func() {
		e.post(func() {
			if run.timers[seq] == timer && e.runs[run.ID] == run {
				delete(run.timers, seq)
				e.send(run.ID, workflow.Woke{Seq: seq})
			}
		})
	})
	run.timers[seq] = timer
}
