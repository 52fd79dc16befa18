package hive

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/hive/hs2"
	"github.com/howdah-dev/howdah/internal/hive/link"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

// begunFile is made by Beeline before the first statement. Its exit status does not tell whether it ever connected.
const begunFile = ".howdah-begun"

// beeline runs the script with Beeline.
func (r *run) beeline(ctx context.Context, script []byte) error {
	url, err := hs2.ParseURL(r.URL)
	if err != nil {
		return err
	}
	if err := os.WriteFile(scriptFile, slices.Concat([]byte("!record "+begunFile+"\n!record\n"), script), 0o600); err != nil {
		return err
	}
	if slices.ContainsFunc(r.tokens, hs2.IsToken) { // given a principal, the driver would look for a Kerberos ticket instead
		r.URL = regexp.MustCompile(`;principal=[^;?#]*`).ReplaceAllString(r.URL, "")
	}
	for _, name := range tagSettings {
		if tags, set := url.Conf[name]; set {
			r.Conf[name] = cmp.Or(r.Conf[name], tags)
		}
	}
	r.tagged(r.Conf)
	// A file of these runs before ours does.
	repeatable := url.Options["initFile"] == "" && !slices.Contains(r.Arguments, "-i")
	err = hs2.Retry(ctx, r.Wait, r.say, func() error {
		for {
			refusal, err := r.tryBeeline(ctx, url)
			if _, statErr := os.Stat(begunFile); statErr == nil || refusal == "" && err != nil {
				return err
			}
			switch {
			case repeatable && r.withdraw(refusal):
			case repeatable && containsAny(refusal, "ConnectException", "Connection reset", "SocketTimeout", "NoRouteToHost", "from ZooKeeper", "in ZooKeeper", "response code: 503"):
				return link.Unavailable(errors.New("it refuses Beeline's connection"))
			default:
				return r.fail(statusFailed, "Beeline could not connect to %s", url)
			}
		}
	})
	if _, exits := errors.AsType[action.StepExit](err); err != nil && !exits {
		return r.fail(1, "%v", err)
	}
	return err
}

// withdraw gives up the optional settings of the kind that a server has refused.
func (r *run) withdraw(refusal string) (some bool) {
	for refused := range r.Optional {
		if family, _, _ := strings.Cut(refused, "."); strings.Contains(refusal, "Cannot modify "+refused+" ") {
			for name := range r.Optional.Sorted() {
				if strings.HasPrefix(name, family+".") {
					r.say("Going on without " + name)
					delete(r.Optional, name)
				}
			}
			return true
		}
	}
	return false
}

// tryBeeline also returns the first error that Beeline printed.
func (r *run) tryBeeline(ctx context.Context, url hs2.URL) (refusal string, err error) {
	password, err := nameless(cmp.Or(url.Options["password"], r.Password, noPassword))
	if err != nil {
		return "", err
	}
	defer func() { _ = password.Close() }()
	// Given a word for a URL, Beeline reads that variable, which other accounts can't see as they can an argument.
	address := r.URL
	if secret.NewMasker(nil).Text(r.URL) != r.URL || strings.Contains(strings.ToLower(r.URL), "password=") {
		address = "howdah"
	}
	args := []string{"-u", address, "-n", cmp.Or(url.Options["user"], r.User), "-w", "/dev/fd/3", "-d", "org.apache.hive.jdbc.HiveDriver", "-f", scriptFile, "--outputformat=xmlattr"}
	if slices.ContainsFunc(r.tokens, hs2.IsToken) && url.Options["auth"] == "" {
		args = append(args, "-a", "delegationToken")
	}
	for name, value := range r.Variables.Sorted() {
		args = append(args, "--hivevar", name+"="+value)
	}
	for name, value := range props.Merge(r.Optional, r.Conf).Sorted() {
		args = append(args, "--hiveconf", name+"="+value)
	}
	command := r.command(ctx, args)
	command.ExtraFiles, command.Env = []*os.File{password}, append(command.Env, "BEELINE_URL_HOWDAH="+r.URL)
	results := xmlResults{run: r}
	err = r.watch(command, func(line string) {
		if results.see(line); refusal == "" && strings.HasPrefix(line, "Error: ") {
			refusal = line
		}
	})
	return refusal, err
}

// nameless returns a file that holds text and is in no folder, so nothing is left of it however the step ends.
func nameless(text string) (*os.File, error) {
	file, err := os.CreateTemp(".", "")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(file.Name()); err == nil {
		_, err = file.WriteString(text)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	return file, err
}

// xmlResults finds the first row of each result in Beeline's xmlattr format, which is not quite XML.
type xmlResults struct {
	*run
	wanted bool
	row    strings.Builder
}

func (x *xmlResults) see(line string) {
	switch {
	case x.row.Len() == 0 && strings.HasSuffix(line, "<resultset>"):
		x.first, x.wanted = nil, true
	case x.row.Len() > action.MaxOutput:
		x.row.Reset()
	case x.row.Len() > 0 || x.wanted && strings.HasPrefix(line, "  <result "):
		x.wanted = false
		x.row.WriteString(line + "\n")
		// A value may go over several lines, but holds no quote.
		if !strings.HasSuffix(line, `"/>`) || strings.Count(x.row.String(), `"`)%2 != 0 {
			return
		}
		var columns, values []string
		for _, pair := range regexp.MustCompile(` ([^"]+)="([^"]*)"`).FindAllStringSubmatch(strings.TrimPrefix(x.row.String(), "  <result"), -1) {
			columns, values = append(columns, pair[1]), append(values, strings.NewReplacer("&quot;", `"`, "&lt;", "<").Replace(pair[2]))
		}
		x.keep(columns, printed(values))
		x.row.Reset()
	}
}
