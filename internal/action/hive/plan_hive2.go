package hive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/hive/hs2"
	"github.com/howdah-dev/howdah/internal/model"
)

func planHive2(_ context.Context, j *job) error {
	if err := j.refuseArguments("-u", "-n", "-p", "-d", "-e", "-f", "-a", "--help"); err != nil {
		return err
	}
	j.URL, j.Password = j.call.Body.Child("jdbc-url").Text(), j.call.Body.Child("password").Text()
	j.takeBeelineArguments()
	// As in Oozie, these alone of the action's configuration reach the server.
	for name, value := range j.plan.Process.Conf {
		if strings.HasPrefix(name, "oozie.") && !strings.HasPrefix(name, "oozie.launcher") && !strings.HasPrefix(name, "oozie.hive2") {
			j.Optional[name] = value
		}
	}
	for _, statement := range j.statements {
		if verb := statement.Verb(); verb == "!" || verb == "source" {
			j.needsProgram(fmt.Sprintf("the command at %s:%d", j.Script, statement.Lines[0]))
		}
	}
	return j.chooseDriver()
}

// takeBeelineArguments moves --hivevar and --hiveconf into the request, and leaves the other arguments.
func (j *job) takeBeelineArguments() {
	layout := []string{"--verbose", "--silent", "--showHeader", "--color", "--outputformat", "--incremental", "--fastConnect", "--showWarnings", "--showNestedErrs", "--maxWidth", "--maxColumnWidth"}
	given := j.Arguments
	j.Arguments = nil
	for len(given) > 0 {
		into := map[string]map[string]string{"--hivevar": j.Variables, "--hiveconf": j.Conf}[given[0]]
		if into != nil && len(given) > 1 && strings.Contains(given[1], "=") {
			name, value, _ := strings.Cut(given[1], "=")
			into[name], given = value, given[2:]
			continue
		}
		if option, _, _ := strings.Cut(given[0], "="); !slices.Contains(layout, option) { // those change only how the log looks
			j.needsProgram("the argument " + option)
		}
		j.Arguments, given = append(j.Arguments, given[0]), given[1:]
	}
}

// chooseDriver gives the script to Beeline if anything in the action needs that.
func (j *job) chooseDriver() error {
	if j.unknown(j.URL) {
		return nil
	}
	url, err := hs2.ParseURL(j.URL)
	if err != nil {
		return refusef("%v", err)
	}
	j.needsProgram(url.Unsupported())
	if url.Options["principal"] != "" && !slices.ContainsFunc(j.call.Credentials, func(c model.Credential) bool { return c.Type == "hive2" }) {
		j.needsProgram("Kerberos with no credential of type hive2")
	}
	if j.reason == "" {
		return nil
	}
	return j.useProgram("beeline")
}
