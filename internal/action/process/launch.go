package process

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/action/sharelib"
	"github.com/howdah-dev/howdah/internal/model"
)

// Launch is a plan in the making for a program that may be a client of the cluster.
type Launch struct {
	*action.Plan
	// Notes open the step's log.
	Notes []string
	call  *action.Call
}

// NewLaunch is Plan with share libraries.
func NewLaunch(ctx context.Context, call *action.Call, use sharelib.Use) (*Launch, error) {
	if class := call.Conf.Get("oozie.launcher.action.main.class"); class != "" {
		return nil, model.Faultf(model.SeverityFailed, action.CodeBadSetting,
			"oozie.launcher.action.main.class replaces a part of Oozie's own launcher, which is not here; run %s in a java action", class)
	}
	plan, err := Plan(ctx, call)
	if err != nil {
		return nil, err
	}
	conf := plan.Process.Conf
	conf["user.name"] = call.Paths.User
	// Coordinators wait for _SUCCESS, so Oozie has it written whatever the site says.
	if name := "mapreduce.fileoutputcommitter.marksuccessfuljobs"; call.Tag != "" && conf[name] == "" {
		conf[name] = "true"
	}
	// Mounted URIs have become local paths, which a client must not take for paths on some real cluster.
	if call.Type != "shell" && call.Type != "java" && defaultIsMounted(call) {
		delete(conf, "fs.default.name")
		conf["fs.defaultFS"], conf["mapreduce.framework.name"] = "file:///", "local"
	}
	shared, notes, err := use.Choose(ctx, call)
	plan.Files = withLibraries(plan.Files, shared)
	if call.Type != "shell" {
		notes = append(notes, clashes(Jars(plan.Files))...)
	}
	return &Launch{Plan: plan, Notes: notes, call: call}, err
}

// Ship adds the file that an element such as <script> names, which wins over a library of the same name.
func (l *Launch) Ship(ctx context.Context, item string) (action.File, error) {
	file, err := named(ctx, l.call, item)
	if err != nil {
		return file, err
	}
	if at := slices.IndexFunc(l.Files, func(other action.File) bool { return other.Name == file.Name }); at >= 0 {
		l.Files[at] = file
	} else {
		l.Files = append(l.Files, file)
	}
	return file, nil
}

// Append adds a value to the end of a variable of the process.
func (l *Launch) Append(name, separator, value string) {
	if value != "" {
		before := Getenv(l.call, l.Process, name)
		l.Process.Env = append(l.Process.Env, name+"="+strings.TrimPrefix(before+separator+value, separator))
	}
}

// Command describes the process as planned so far, for a Step to start.
func (l *Launch) Command() Command {
	p := l.Process
	command := Command{
		Path: p.Path, Missing: p.Missing, Conf: p.Conf, Notes: l.Notes, OnCluster: l.call.Tag != "",
		ResourceManager: cmp.Or(l.call.ResourceManager, l.call.Global.ResourceManager),
		WholeConf:       strings.EqualFold(p.Conf["oozie.action."+l.call.Type+".setup.hadoop.conf.dir"], "true"),
	}
	for _, arg := range p.Args {
		command.Args = append(command.Args, []byte(arg))
	}
	return command
}

// Through makes the process start by way of its type's Step. A dry run goes on showing the program itself.
func (l *Launch) Through(request any) (*action.Plan, error) {
	if l.call.Preview {
		return l.Plan, nil
	}
	return l.Plan, Self(l.call, l.Process, request)
}

// Finish ends the plan of a type whose Step is Exec. With no cluster and nothing to say, the program starts directly.
func (l *Launch) Finish() (*action.Plan, error) {
	if l.call.Tag == "" && len(l.Notes) == 0 {
		return l.Plan, nil
	}
	return l.Through(l.Command())
}

// IsJar reports whether a file belongs on a class path.
func IsJar(file action.File) bool { return strings.HasSuffix(strings.ToLower(file.Name), ".jar") }

// Jars returns the names of the jars in class path order.
func Jars(files []action.File) (names []string) {
	for _, file := range files {
		if IsJar(file) {
			names = append(names, file.Name)
		}
	}
	return names
}

// ClassPath lists the working folder and its jars by name, not with *, so that their order is the same every time.
func ClassPath(files []action.File) string {
	if joined := strings.Join(append([]string{"."}, Jars(files)...), ":"); len(joined) < 100_000 {
		return joined
	}
	return ".:*" // one argument cannot be longer than 128 KiB
}

var versioned = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^/]+)-(\d+(?:\.\d+)+)[^/]*$`) })

// clashes warns of each jar that an earlier one is another version of.
func clashes(jars []string) (warnings []string) {
	first := map[string][]string{}
	for _, jar := range jars {
		match := versioned().FindStringSubmatch(jar)
		if match == nil {
			continue
		}
		if earlier, seen := first[match[1]]; !seen {
			first[match[1]] = match
		} else if earlier[2] != match[2] {
			warnings = append(warnings, fmt.Sprintf("warning: %s and %s are two versions of one library; the first comes first on the class path", earlier[0], match[0]))
		}
	}
	return warnings
}
