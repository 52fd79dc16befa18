package model

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-dev/howdah/internal/el"
)

// CodeBadAttribute is Oozie's code for a retry setting that cannot be read.
const CodeBadAttribute = "E0703"

const (
	defaultRetryInterval = 10 * time.Minute
	// longestWait keeps a doubling interval from overflowing.
	longestWait = 365 * 24 * time.Hour
)

// Retry is an action's retry settings as written. Empty texts mean the defaults.
type Retry struct{ Max, Interval, Policy el.Template }

// RetryPolicy says how often and when a failed action is tried again.
type RetryPolicy struct {
	Max         int
	Interval    time.Duration
	Exponential bool
}

// ParseRetry reads evaluated retry settings.
func ParseRetry(maxText, intervalText, policyText string) (RetryPolicy, error) {
	policy := RetryPolicy{Interval: defaultRetryInterval}
	var err error
	if maxText != "" {
		if policy.Max, err = strconv.Atoi(maxText); err != nil {
			return policy, fmt.Errorf("the retry count %q is not a whole number", maxText)
		}
	}
	if intervalText != "" {
		if policy.Interval, err = ParseDuration(intervalText); err != nil {
			return policy, fmt.Errorf("the retry interval %w", err)
		}
	}
	switch strings.ToLower(policyText) {
	case "", "periodic":
	case "exponential":
		policy.Exponential = true
	default:
		return policy, fmt.Errorf("the retry policy %q is neither periodic nor exponential", policyText)
	}
	return policy, nil
}

// Delay returns the wait before the next try, when done retries have been made.
func (p RetryPolicy) Delay(done int) time.Duration {
	if !p.Exponential {
		return p.Interval
	}
	return time.Duration(min(math.Ldexp(float64(p.Interval), done), float64(longestWait)))
}

// ParseDuration reads a duration such as 90s or 1h30m. A bare number is minutes.
func ParseDuration(text string) (time.Duration, error) {
	spelled := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if strings.Trim(spelled, "0123456789.") == "" {
		spelled += "m"
	}
	duration, err := time.ParseDuration(spelled)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%q is neither a number of minutes nor a duration like 90s or 2h", text)
	}
	return duration, nil
}

// ParseTimeout reads an evaluated timeout. Nothing, 0 and Oozie's -1 all mean none.
func ParseTimeout(text string) (time.Duration, error) {
	if text == "" || text == "-1" {
		return 0, nil
	}
	timeout, err := ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("the timeout %w", err)
	}
	return timeout, nil
}
