// Package admission decides which waiting step may start.
package admission

import (
	"cmp"
	"container/heap"
	"container/list"
	"math"
)

// Ticket says whose a step is. Of those that wait, the highest priority goes first, then the job that
// holds the fewest slots, then the job whose turn was longest ago. A job's own steps go in order.
type Ticket struct {
	// Pool names slots that the step needs one of as well, unless it is empty.
	Pool, Job string
	Priority  int
}

// Slots lets a limited number of steps run at once, in all and in each pool.
type Slots[K comparable] struct {
	// away counts the keys that hold a slot only in their pools.
	limit, held, away int
	sizes             map[string]int
	pools             map[string]*pool
	flows             map[Ticket]*flow
	places            map[K]place
	turns             int
}

// place is a slot or, if it has an element, a place in a queue.
type place struct {
	flow    *flow
	element *list.Element
	away    bool
}

// flow is the steps that have one ticket.
type flow struct {
	Ticket
	pool              *pool
	queue             list.List
	held, turn, index int
}

func (f *flow) before(other *flow) bool {
	return cmp.Or(cmp.Compare(other.Priority, f.Priority), cmp.Compare(f.held, other.held), cmp.Compare(f.turn, other.turn)) < 0
}

// pool is a heap of the flows that have steps waiting.
type pool struct {
	Use
	flows []*flow
}

// Use is how busy a pool is.
type Use struct{ Slots, Held, Waiting int }

func (p *pool) Len() int           { return len(p.flows) }
func (p *pool) Less(i, j int) bool { return p.flows[i].before(p.flows[j]) }

func (p *pool) Swap(i, j int) {
	p.flows[i], p.flows[j] = p.flows[j], p.flows[i]
	p.flows[i].index, p.flows[j].index = i, j
}

func (p *pool) Push(item any) {
	f, _ := item.(*flow)
	f.index, p.flows = len(p.flows), append(p.flows, f)
}

func (p *pool) Pop() any {
	last := p.flows[len(p.flows)-1]
	last.index, p.flows = -1, p.flows[:len(p.flows)-1]
	return last
}

// NewSlots returns that many free slots, and pools of the given sizes. A pool that has no size has one slot.
func NewSlots[K comparable](limit int, sizes map[string]int) *Slots[K] {
	s := &Slots[K]{limit: limit, sizes: sizes, flows: map[Ticket]*flow{}, places: map[K]place{}}
	s.pools = map[string]*pool{"": {Use: Use{Slots: math.MaxInt}}}
	for name := range sizes {
		s.pool(name)
	}
	return s
}

func (s *Slots[K]) pool(name string) *pool {
	if s.pools[name] == nil {
		s.pools[name] = &pool{Use: Use{Slots: max(1, s.sizes[name])}}
	}
	return s.pools[name]
}

func (s *Slots[K]) flow(ticket Ticket) *flow {
	if s.flows[ticket] == nil {
		s.flows[ticket] = &flow{Ticket: ticket, pool: s.pool(ticket.Pool), index: -1}
	}
	return s.flows[ticket]
}

// settle puts a flow that has changed where it now belongs.
func (s *Slots[K]) settle(f *flow) {
	switch waiting := f.queue.Len() > 0; {
	case waiting && f.index < 0:
		s.turns++
		f.turn = s.turns
		heap.Push(f.pool, f)
	case waiting:
		heap.Fix(f.pool, f.index)
	case f.index >= 0:
		heap.Remove(f.pool, f.index)
	}
	if f.queue.Len()+f.held == 0 {
		delete(s.flows, f.Ticket)
	}
}

// Request puts a key in the queue.
func (s *Slots[K]) Request(key K, ticket Ticket) {
	s.Release(key)
	f := s.flow(ticket)
	s.places[key] = place{flow: f, element: f.queue.PushBack(key)}
	f.pool.Waiting++
	s.settle(f)
}

// RequestFirst puts a key at the front, for a step that has had its turn and lent its slot out.
func (s *Slots[K]) RequestFirst(key K, ticket Ticket) {
	ticket.Priority = math.MaxInt
	s.Request(key, ticket)
}

// Take gives a key a slot whether or not one is free, for an attempt that is found already running.
func (s *Slots[K]) Take(key K, ticket Ticket) {
	if p, ok := s.places[key]; ok && p.element == nil {
		return
	}
	s.Release(key)
	f := s.flow(ticket)
	s.places[key] = place{flow: f}
	s.turns++
	s.held, f.held, f.pool.Held, f.turn = s.held+1, f.held+1, f.pool.Held+1, s.turns
	s.settle(f)
}

// Release frees a key's slot or its place in the queue, if it has either.
func (s *Slots[K]) Release(key K) {
	p, ok := s.places[key]
	if !ok {
		return
	}
	delete(s.places, key)
	if f := p.flow; p.element == nil {
		if f.held, f.pool.Held = f.held-1, f.pool.Held-1; p.away {
			s.away--
		} else {
			s.held--
		}
	} else {
		f.queue.Remove(p.element)
		f.pool.Waiting--
	}
	s.settle(p.flow)
}

// Away leaves a key the slot in its pool, and frees the one that counts against the limit.
func (s *Slots[K]) Away(key K) {
	if p, ok := s.places[key]; ok && p.element == nil && !p.away {
		s.held, s.away, s.places[key] = s.held-1, s.away+1, place{flow: p.flow, away: true}
	}
}

// Counts returns how many slots are held, and how many keys wait.
func (s *Slots[K]) Counts() (held, waiting int) { return s.held, len(s.places) - s.held - s.away }

// Pools returns how busy each pool is.
func (s *Slots[K]) Pools() map[string]Use {
	uses := map[string]Use{}
	for name, p := range s.pools {
		if name != "" {
			uses[name] = p.Use
		}
	}
	return uses
}

// Saturated reports whether keys are waiting while more than half the slots are held.
func (s *Slots[K]) Saturated() bool { return len(s.places) > s.held+s.away && 2*s.held > s.limit }

// Next gives a free slot to the key whose turn it is.
func (s *Slots[K]) Next() (key K, ok bool) {
	if s.held >= s.limit || len(s.places) == s.held+s.away {
		return key, false
	}
	var best *flow
	for _, p := range s.pools {
		if len(p.flows) > 0 && p.Held < p.Slots && (best == nil || p.flows[0].before(best)) {
			best = p.flows[0]
		}
	}
	if best == nil {
		return key, false
	}
	key, _ = best.queue.Front().Value.(K)
	s.Take(key, best.Ticket)
	return key, true
}
