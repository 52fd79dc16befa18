package coordinator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/el"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

const (
	// maxWatched is how many missing paths one period watches. For the rest it looks again every so often.
	maxWatched     = 100
	lookAgainAfter = time.Minute
	// looksPerWait bounds what those looks cost: a search that passes more instances is repeated less often.
	looksPerWait = 1000
	// maxSearch is how many missing instances latest() and future() pass before they give up.
	maxSearch = 100_000
)

// Query asks whether a path is there.
type Query struct {
	URI string
	// Unflagged is true if the path is the data itself, so that it is there before it is complete.
	Unflagged bool
	// Watch asks for another check when the path appears.
	Watch bool
}

// Look answers a Query. An error means that it cannot tell.
type Look func(Query) (bool, error)

// Verdict is what one look at a period's inputs found.
type Verdict struct {
	// At is when the look began.
	At    time.Time
	Ready bool
	// Conf is what a period that is ready hands to its workflow.
	Conf props.Map
	// Missing is the paths that hold the period up, or some of them.
	Missing []Gap
	// Trouble says why a path could not be looked for, and Err why the period can never run.
	Trouble, Err error
	// Again is when the verdict may change though no watched path has appeared.
	Again time.Time
}

// Gap is an instance that an input lacks.
type Gap struct{ Input, URI string }

// outcome is how a condition stands.
type outcome int

const (
	unmet outcome = iota
	// patient is unmet, and not to be passed over for an alternative yet.
	patient
	met
)

type checker struct {
	Occasion
	Verdict
	look Look
	// since is when the period began to wait.
	since time.Time
	// thorough goes on past the first missing path.
	thorough bool
	found    map[string][]string
	// unwatched counts the missing paths past maxWatched.
	unwatched int
}

func (o Occasion) checker(look Look) *checker {
	return &checker{Occasion: o, look: look, found: map[string][]string{}}
}

// Check looks for the inputs of a period that has been waiting since some time.
func (o Occasion) Check(now, since time.Time, look Look) Verdict {
	c := o.checker(look)
	c.At, c.since = now, since
	c.decide()
	if c.unwatched > 0 {
		c.again(now.Add(lookAgainAfter * time.Duration(1+c.unwatched/looksPerWait)))
	}
	return c.Verdict
}

// Survey lists every instance that the period's inputs lack.
func (o Occasion) Survey(look Look) ([]Gap, error) {
	c := o.checker(look)
	c.thorough = true
	for _, event := range o.Schedule.Inputs {
		c.gather(event, true)
	}
	return c.Missing, cmp.Or(c.Err, c.Trouble)
}

func (c *checker) decide() {
	result := met
	if c.Schedule.Logic != nil {
		result, _ = c.condition(c.Schedule.Logic)
	}
	if result != met || c.failed() {
		return
	}
	if _, c.Err = c.Outputs(); c.Err == nil {
		c.Conf, c.Err = c.properties(c.found)
	}
	c.Ready, c.Missing = c.Err == nil, nil
}

func (c *checker) failed() bool { return c.Err != nil || c.Trouble != nil }

func (c *checker) condition(l *model.Logic) (result outcome, uris []string) {
	switch {
	case l.Inputs != nil:
		result, uris = c.enough(l)
	case l.Any != nil:
		before := len(c.Missing)
		var trouble error
		for i := 0; i < len(l.Any) && result == unmet && c.Err == nil; i++ {
			result, uris = c.condition(l.Any[i])
			trouble, c.Trouble = cmp.Or(trouble, c.Trouble), nil // a standby is for when the first cannot be reached
		}
		if c.Trouble = trouble; result == met {
			c.Missing, c.Trouble = c.Missing[:before], nil
		}
	default:
		result = met
		for i := 0; i < len(l.All) && result == met; i++ {
			var more []string
			result, more = c.condition(l.All[i])
			uris = append(uris, more...)
		}
	}
	if result == met && l.Name != "" {
		c.found[l.Name] = uris
	}
	return result, uris
}

func (c *checker) enough(l *model.Logic) (outcome, []string) {
	before := len(c.Missing)
	var uris []string
	var complete bool
	if len(l.Inputs) == 1 {
		uris, complete = c.gather(l.Inputs[0], l.Min >= 0)
	} else {
		uris, complete = c.combine(l.Inputs, l.Min >= 0)
	}
	switch until := c.since.Add(l.Wait); {
	case !complete && c.At.Before(until):
		c.again(until)
		return patient, nil
	case c.failed():
	case complete || l.Min >= 0 && len(uris) >= l.Min:
		c.Missing = c.Missing[:before]
		return met, uris
	}
	return unmet, nil
}

func (c *checker) again(at time.Time) {
	if c.Again.IsZero() || at.Before(c.Again) {
		c.Again = at
	}
}

// exists notes a path that is missing. After any failure it says no.
func (c *checker) exists(event *model.DataEvent, uri string) bool {
	if c.failed() {
		return false
	}
	query := Query{URI: el.StripGaps(uri), Unflagged: event.Dataset.DoneFlag == "", Watch: len(c.Missing) < maxWatched}
	if !query.Unflagged && !IsPartition(uri) {
		query.URI = strings.TrimSuffix(query.URI, "/") + "/" + event.Dataset.DoneFlag
	}
	there, err := c.look(query)
	switch {
	case err != nil:
		c.Trouble = fmt.Errorf("cannot tell whether %s is there: %w", query.URI, err)
	case there:
	case query.Watch || c.thorough:
		c.Missing = append(c.Missing, Gap{event.Name, query.URI})
	default:
		c.unwatched++
	}
	return there && err == nil
}

func (c *checker) existsAt(event *model.DataEvent, at time.Time) (string, bool) {
	uri, err := c.uri(event, at)
	c.Err = cmp.Or(c.Err, err)
	return uri, c.exists(event, uri)
}

// gather returns the instances of an input that are there. Unless some may be enough, it stops at the first that is not.
func (c *checker) gather(event *model.DataEvent, some bool) (uris []string, complete bool) {
	spans, err := c.spans(event)
	c.Err, uris, complete = cmp.Or(c.Err, err), []string{}, true
	for _, s := range spans {
		if s.search >= latest {
			more := c.search(event, s)
			uris, complete = append(uris, more...), complete && len(more) == s.last-s.first+1
			continue
		}
		for at := range s.times(event.Dataset) {
			uri, there := c.existsAt(event, at)
			if complete = complete && there; there {
				uris = append(uris, uri)
			} else if !some || c.failed() {
				return nil, false
			}
		}
	}
	c.found[event.Name] = uris
	return uris, complete
}

// search counts the instances that exist: back from the actual time, or on from the nominal time.
func (c *checker) search(event *model.DataEvent, s span) (uris []string) {
	series, before := event.Dataset.Series, len(c.Missing)
	n, step, skip := series.Floor(c.Actual), -1, -s.last
	left := n + 1
	if s.search == future {
		n, step, skip, left = max(0, series.Floor(c.Nominal)), 1, s.first, s.reach+1
	}
	missed := 0
	for ; left > 0 && missed < maxSearch && !c.failed(); n, left = n+step, left-1 {
		switch uri, there := c.existsAt(event, series.At(n)); {
		case !there:
			missed++
		case skip > 0:
			skip--
		default:
			if uris = append(uris, uri); len(uris) == s.last-s.first+1 {
				c.Missing = c.Missing[:before]
				return uris
			}
		}
	}
	if missed == maxSearch {
		c.Missing = slices.Insert(c.Missing, before, Gap{event.Name, fmt.Sprintf("an instance of %s within the %d that a search looks for", event.Dataset.Name, maxSearch)})
	} else if len(c.Missing) == before {
		c.Missing = append(c.Missing, Gap{event.Name, "more instances of " + event.Dataset.Name + " than there can be yet"})
	}
	return uris
}

// combine takes each instance from the first of the inputs that has it.
func (c *checker) combine(events []*model.DataEvent, some bool) (uris []string, complete bool) {
	lists := make([][]string, len(events))
	for i, event := range events {
		var err error
		if lists[i], err = c.uris(event); errors.Is(err, errSearch) || err == nil && len(lists[i]) != len(lists[0]) {
			err = &model.PlacedError{Pos: event.Pos, Err: errors.New("the inputs of a <combine> need the same number of instances, without latest() or future()")}
		}
		if err != nil {
			c.Err = err
			return nil, false
		}
	}
	for n := range lists[0] {
		before, i := len(c.Missing), 0
		for i < len(events) && !c.exists(events[i], lists[i][n]) {
			i++
		}
		if i < len(events) {
			uris, c.Missing = append(uris, lists[i][n]), c.Missing[:before]
		} else if !some || c.failed() {
			return nil, false
		}
	}
	return uris, len(uris) == len(lists[0])
}
