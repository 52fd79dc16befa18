package coordinator

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/howdah-dev/howdah/internal/calendar"
	"github.com/howdah-dev/howdah/internal/model"
)

const (
	// onTime is how late a period may start under the order NONE.
	onTime = time.Minute
	// maxNewestFirst is how many ready periods the order LIFO chooses among.
	maxNewestFirst = 500
	// maxSkipped is how many of a backlog's skipped periods are recorded. It passes over the older ones.
	maxSkipped = 1000
	// madeAtOnce bounds the periods that one event makes, so that a long backlog takes turns with other jobs.
	madeAtOnce = 100
)

// soonest keeps the earliest of some times, of which the zero time is none.
type soonest struct{ time.Time }

func (s *soonest) take(t time.Time) {
	if !t.IsZero() && (s.IsZero() || t.Before(s.Time)) {
		s.Time = t
	}
}

// advance does all that can be done now, and returns when there will next be something to do.
// It asks for whatever a period needs and has not asked for, so recovering is the same as carrying on.
func (j *Job) advance() time.Time {
	var wake soonest
	if j.Pause.After(j.now) {
		wake.take(j.Pause)
	}
	moving := j.Imposed == "" && j.Schedule() != nil
	for _, number := range slices.Sorted(maps.Keys(j.lanes)) {
		l := j.lanes[number]
		if moving {
			j.skipLate(l)
		}
		l.prune()
		if moving {
			// Starting makes room, and what fills it may be able to start as well.
			j.fill(l)
			j.start(l)
			wake.take(j.fill(l))
			j.start(l)
		}
		for _, p := range j.inOrder(l) {
			wake.take(j.attend(p, moving))
		}
		if number != 0 && len(l.active)+len(l.queued) == 0 {
			delete(j.lanes, number)
		}
	}
	return wake.Time
}

func hasEnded(p *period) bool { return p.Status.Over() }

func (l *lane) prune() { l.active = slices.DeleteFunc(l.active, hasEnded) }

func (j *Job) newestFirst(l *lane) bool {
	return l.Backfill != nil && l.NewestFirst || l.Backfill == nil && j.Order == model.NewestFirst
}

func (j *Job) inOrder(l *lane) iter.Seq2[int, *period] {
	if j.newestFirst(l) {
		return slices.Backward(l.active)
	}
	return slices.All(l.active)
}

// room returns how many more periods may wait in a lane. Reruns have room of their own, so they hold no new period back.
func (j *Job) room(l *lane, asked bool) int {
	waiting, ready := 0, 0
	for _, p := range l.active {
		switch {
		case p.Asked != asked:
		case p.Status == PeriodWaiting:
			waiting++
		case p.Status == PeriodReady:
			ready++
		}
	}
	if !asked && j.newestFirst(l) {
		return min(j.Throttle-waiting, maxNewestFirst-waiting-ready)
	}
	return j.Throttle - waiting - ready
}

// fill lets in queued periods and makes those that are due. It returns when the next will be.
func (j *Job) fill(l *lane) time.Time {
	for room := j.room(l, true); room > 0 && len(l.queued) > 0 && j.cleaning == 0; room-- {
		p, last := l.queued[0], len(l.queued)-1
		if j.newestFirst(l) {
			p, l.queued = l.queued[last], l.queued[:last]
		} else {
			l.queued = l.queued[1:]
		}
		if p.Queued, p.Since = false, j.now; p.Resolved {
			p.Status = PeriodReady
		}
		j.touch(p.Period)
		l.activate(p)
	}
	if l.Backfill != nil {
		return time.Time{}
	}
	j.passOverBacklog()
	for room, made := j.room(l, false), 0; !j.exhausted() && (j.Pause.IsZero() || j.Next.Before(j.Pause)); made++ {
		late := j.isLate(j.Next)
		switch {
		case j.Next.After(j.now) || made == madeAtOnce:
			return j.Next
		case j.ahead[j.Next.Unix()]:
			delete(j.ahead, j.Next.Unix())
		case late:
			p := j.newPeriod(j.Next)
			p.Status = PeriodSkipped
			j.add(p.Status, 1)
		case room <= 0:
			return j.lateAt(j.Next)
		default:
			j.enlist(j.newPeriod(j.Next))
			room--
		}
		j.Next = j.Schedule().Timetable.After(j.Next)
	}
	return time.Time{}
}

func (j *Job) newPeriod(nominal time.Time) *Period {
	j.LastNumber++
	p := &Period{JobID: j.ID, Number: j.LastNumber, Status: PeriodWaiting, Version: j.Version, Nominal: nominal, Created: j.now, Since: j.now}
	j.touch(p)
	return p
}

// lateAt returns when a period that has not started is skipped, or the zero time.
func (j *Job) lateAt(nominal time.Time) time.Time {
	switch j.Order {
	case model.OnTimeOnly:
		return nominal.Add(onTime)
	case model.LastOnly:
		if next := j.Schedule().Timetable.After(nominal); next.Before(j.End) {
			return next
		}
	}
	return time.Time{}
}

func (j *Job) isLate(nominal time.Time) bool {
	at := j.lateAt(nominal)
	return !at.IsZero() && !j.now.Before(at)
}

func (j *Job) skipLate(l *lane) {
	for _, p := range l.active {
		if !p.Asked && (p.Status == PeriodWaiting || p.Status == PeriodReady) && j.isLate(p.Nominal) {
			j.move(p, PeriodSkipped, "", "")
		}
	}
}

// passOverBacklog spares a schedule that skips what is late from recording years of that before it runs.
func (j *Job) passOverBacklog() {
	if j.exhausted() || !j.isLate(j.Next) {
		return
	}
	timetable, until := j.Schedule().Timetable, soonest{j.now}
	until.take(j.End)
	until.take(j.Pause)
	at := calendar.From(timetable, until.Time)
	for i := 0; i <= maxSkipped && at.After(j.Next); i++ {
		at = timetable.Before(at)
	}
	if at.After(j.Next) {
		j.Next = at
	}
}

// start submits ready periods in order. None overtakes one whose inputs have yet to be looked for.
func (j *Job) start(l *lane) {
	free := j.free(l)
	for _, p := range j.inOrder(l) {
		switch {
		case free <= 0 || p.Status == PeriodWaiting && !p.looked:
			return
		case p.Status == PeriodReady:
			j.move(p, PeriodSubmitted, "", "")
			free--
		}
	}
}

// free returns how many more periods of a lane may run. One whose workflow is suspended still counts, as it will go on.
func (j *Job) free(l *lane) int {
	free := j.Concurrency
	if l.Backfill != nil {
		free = l.Concurrency
	}
	if free < 0 || free > j.MaxConcurrency {
		free = j.MaxConcurrency
	}
	for _, p := range l.active {
		if p.Status == PeriodSubmitted || p.Status.HasRun() {
			free--
		}
	}
	return free
}

// attend asks for what a period needs, and returns when it next needs attention.
func (j *Job) attend(p *period, moving bool) time.Time {
	var wake soonest
	due := !p.again.IsZero() && !j.now.Before(p.again)
	switch {
	case p.Status.HasRun() && !p.busy:
		p.busy = true
		j.want(Produce{p.Number, j.occasion(p)})
	case p.Status.HasRun() || !moving:
		return time.Time{}
	case p.Status == PeriodWaiting && !p.busy:
		p.busy = true
		j.want(Watch{p.Number, j.occasion(p), p.Since})
	case p.Status == PeriodWaiting && due:
		p.again = time.Time{}
		j.want(LookAgain{p.Number})
	case p.Status == PeriodSubmitted && !p.busy && (due || p.again.IsZero()):
		p.busy, p.again = true, time.Time{}
		j.want(j.open(p))
	}
	if !p.Asked && (p.Status == PeriodWaiting || p.Status == PeriodReady) {
		wake.take(j.lateAt(p.Nominal))
	}
	wake.take(p.again)
	return wake.Time
}
