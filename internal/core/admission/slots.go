// Package admission decides which waiting step may start.
package admission

import "container/list"

// Slots lets a limited number of steps run at once, first come, first served.
type Slots[K comparable] struct {
	limit   int
	holders map[K]struct{}
	queue   list.List
	waiting map[K]*list.Element
}

// NewSlots returns that many free slots.
func NewSlots[K comparable](limit int) *Slots[K] {
	return &Slots[K]{limit: limit, holders: map[K]struct{}{}, waiting: map[K]*list.Element{}}
}

// Request puts a key at the back of the queue.
func (s *Slots[K]) Request(key K) {
	s.Release(key)
	s.waiting[key] = s.queue.PushBack(key)
}

// RequestFirst puts a key at the front, for a step that has had its turn and lent its slot out.
func (s *Slots[K]) RequestFirst(key K) {
	s.Release(key)
	s.waiting[key] = s.queue.PushFront(key)
}

// Take gives a key a slot whether or not one is free, for an attempt that is found already running.
func (s *Slots[K]) Take(key K) {
	s.Release(key)
	s.holders[key] = struct{}{}
}

// Release frees a key's slot or its place in the queue, if it has either.
func (s *Slots[K]) Release(key K) {
	delete(s.holders, key)
	if place := s.waiting[key]; place != nil {
		s.queue.Remove(place)
		delete(s.waiting, key)
	}
}

// Counts returns how many slots are held, and how many keys wait.
func (s *Slots[K]) Counts() (held, waiting int) { return len(s.holders), s.queue.Len() }

// Saturated reports whether keys are waiting while more than half the slots are held.
func (s *Slots[K]) Saturated() bool { return s.queue.Len() > 0 && 2*len(s.holders) > s.limit }

// Next gives a free slot to the key at the front of the queue.
func (s *Slots[K]) Next() (key K, ok bool) {
	if len(s.holders) >= s.limit || s.queue.Len() == 0 {
		return key, false
	}
	key, _ = s.queue.Front().Value.(K)
	s.Take(key)
	return key, true
}
