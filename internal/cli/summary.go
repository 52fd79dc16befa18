package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/service"
)

const (
	// failuresShown keeps a wide fan that fails everywhere from burying the summary.
	failuresShown = 5
	longestLine   = 500
)

// summarise says how a run ended and, if badly, why and what to do next.
func summarise(report *service.Report, homeFlag string, job service.Job) string {
	if report.Status == workflow.Succeeded {
		text := fmt.Sprintf("%s SUCCEEDED in %s", report.Name, formatDuration(report.Ended.Sub(report.Started)))
		if failed := len(report.Failures); failed > 0 {
			text += fmt.Sprintf(", after handling the failure of %s", count(failed, "step"))
		}
		return text
	}
	var out strings.Builder
	describeFailures(&out, report.Failures)
	if report.Status.Over() {
		fmt.Fprintf(&out, "\n%s %s after %s: %s\n", report.Name, report.Status, formatDuration(report.Ended.Sub(cmp.Or(report.Started, report.Created))), report.Message)
	} else {
		fmt.Fprintf(&out, "\n%s is SUSPENDED until the cause is mended.\n", report.Name)
	}
	unused := filepath.Join(filepath.Dir(report.Inputs.File), "job.properties")
	if _, err := os.Stat(unused); err == nil && job.ConfigFile == "" && report.Code == "EL_ERROR" {
		fmt.Fprintf(&out, "Properties are read only from the file that you name: -config %s\n", shellquote.Join(unused))
	}
	resume := []string{"howdah", "run", "--resume", report.ID}
	if homeFlag != "" {
		resume = append(resume, "--home", homeFlag)
	}
	return out.String() + "To carry on from here: " + shellquote.Join(resume...)
}

func describeFailures(out *strings.Builder, failures []service.Failure) {
	for _, failure := range failures[:min(len(failures), failuresShown)] {
		describeFailure(out, failure)
	}
	if more := len(failures) - failuresShown; more > 0 {
		fmt.Fprintf(out, "\n... and %s.\n", count(more, "more failed step"))
	}
}

func describeFailure(out *strings.Builder, failure service.Failure) {
	fmt.Fprintf(out, "\nStep %s (%s) failed with code %s: %s\n", failure.Name, failure.Type, failure.Code, failure.Message)
	for _, line := range failure.EndOfLog {
		if line = shown(line); len(line) > longestLine {
			line = "…" + strings.ToValidUTF8(line[len(line)-longestLine:], "")
		}
		fmt.Fprintf(out, "  | %s\n", line)
	}
	if failure.Log != "" {
		fmt.Fprintf(out, "  log:    %s\n", failure.Log)
	}
	if failure.Dir != "" {
		fmt.Fprintf(out, "  folder: %s\n", failure.Dir)
	}
}
