package diag

import (
	"fmt"
	"iter"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestSuggestion bounds the quadratic cost of comparing two names.
const longestSuggestion = 256

// Nearest returns the candidate that word is most likely a misspelling of, or "".
func Nearest(word string, candidates iter.Seq[string]) string {
	if len(word) > longestSuggestion {
		return ""
	}
	folded := strings.ToLower(word)
	allowed := min(3, (len(word)+2)/3)
	best, bestDistance := "", allowed+1
	for candidate := range candidates {
		if gap := len(candidate) - len(word); gap > allowed || -gap > allowed || candidate == word {
			continue
		}
		distance := levenshtein.ComputeDistance(folded, strings.ToLower(candidate))
		if distance == 2 && swapsNeighbours(folded, candidate) {
			distance = 1
		}
		if distance < bestDistance || distance == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// swapsNeighbours spots the commonest slip of the fingers, which Levenshtein counts as two edits.
func swapsNeighbours(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// DidYouMean returns a clause to append to a message, or "" when no candidate is close.
func DidYouMean(word string, candidates iter.Seq[string]) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// Excerpt shortens users' text for quoting in a one-line message.
func Excerpt(text string) string {
	const longest = 200
	count := 0
	for i := range text {
		if count++; count > longest {
			text = text[:i] + "…"
			break
		}
	}
	return strings.Join(strings.Fields(text), " ")
}
