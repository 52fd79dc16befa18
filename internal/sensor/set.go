package sensor

import "iter"

// set spends no map on its first member. Nearly all have just one, and there are several for each path that is waited for.
type set[T any] struct {
	first *T
	rest  map[*T]struct{}
}

func (s *set[T]) has(member *T) bool {
	_, ok := s.rest[member]
	return ok || s.first == member
}

func (s *set[T]) add(member *T) {
	switch {
	case s.has(member):
	case s.first == nil:
		s.first = member
	case s.rest == nil:
		s.rest = map[*T]struct{}{member: {}}
	default:
		s.rest[member] = struct{}{}
	}
}

func (s *set[T]) remove(member *T) (empty bool) {
	if delete(s.rest, member); s.first == member {
		s.first = nil
	}
	return s.first == nil && len(s.rest) == 0
}

func (s set[T]) all() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		if s.first != nil && !yield(s.first) {
			return
		}
		for member := range s.rest {
			if !yield(member) {
				return
			}
		}
	}
}

// index finds targets by name.
type index map[string]set[target]

func (x index) add(name string, t *target) {
	targets := x[name]
	targets.add(t)
	x[name] = targets
}

func (x index) remove(name string, t *target) {
	if targets := x[name]; targets.remove(t) {
		delete(x, name)
	} else {
		x[name] = targets
	}
}
