package hive

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

// hiveClient runs the script with Hive's own command line.
func (r *run) hiveClient(ctx context.Context) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	scratch := filepath.Join(dir, "hivetmp")
	r.tagged(r.Conf)
	conf := props.Merge(props.Map{"hive.cli.print.header": "true"}, r.Optional, r.Conf, props.Map{
		"hive.exec.mode.local.auto": "false", "hive.querylog.location": scratch + "/querylog", "hive.exec.local.scratchdir": scratch + "/scratchdir",
	})
	if file := os.Getenv(tokenVariable); file != "" {
		conf["mapreduce.job.credentials.binary"], conf["tez.credentials.path"] = file, file
	}
	classPath := filepath.SplitList(os.Getenv("HADOOP_CLASSPATH"))
	for _, jar := range r.Jars {
		jar = filepath.Join(dir, jar)
		classPath = append(classPath, jar)
		conf["hive.aux.jars.path"] = process.JoinLists(conf["hive.aux.jars.path"], "file://"+jar)
	}
	var args, hidden []string
	for name, value := range conf.Sorted() {
		// Hadoop's configuration reads a variable, which other accounts can't see as they can an argument.
		if secret.IsName(name) && r.masker.Text(value) != value || secret.NewMasker(nil).Text(value) != value {
			variable := "HOWDAH_HIVE_SECRET_" + strconv.Itoa(len(hidden))
			hidden, value = append(hidden, variable+"="+value), "${env."+variable+"}"
		}
		args = append(args, "--hiveconf", name+"="+value)
	}
	for name, value := range r.Variables.Sorted() {
		args = append(args, "--hivevar", name+"="+value)
	}
	command := r.command(ctx, append(args, "-f", scriptFile))
	command.Env = slices.Concat(command.Env, hidden, []string{"HADOOP_CLASSPATH=" + strings.Join(classPath, ":")})
	// Given this, the metastore's client wants a Kerberos ticket, and ignores its token.
	command.Env = slices.DeleteFunc(command.Env, func(variable string) bool { return strings.HasPrefix(variable, "HADOOP_PROXY_USER=") })
	results := textResults{run: r, count: -1}
	err = r.watch(command, results.see)
	if err == nil && results.unclear {
		r.say("The last result can't be told apart from the client's messages, so there is no action data.")
	}
	return err
}

// textResults finds the first row of each result in the client's output: "OK", a header, rows, and then their number.
type textResults struct {
	*run
	// count is the number of lines since "OK", or -1 between results. head holds the first two.
	count   int
	head    []string
	unclear bool
}

func (t *textResults) see(line string) {
	switch {
	case t.count < 0 && line == "OK":
		t.count, t.head = 0, nil
	case t.count < 0:
	case strings.HasPrefix(line, "Time taken: "):
		t.end(line)
	default:
		if t.count++; t.count <= 2 {
			t.head = append(t.head, line)
		}
	}
}

func (t *textResults) end(summary string) {
	lines := t.count
	if t.count = -1; lines == 0 && !strings.Contains(summary, "Fetched") {
		return
	}
	t.first, t.unclear = nil, strings.Contains(summary, "Fetched")
	if lines < 2 || !strings.HasSuffix(summary, fmt.Sprintf("Fetched: %d row(s)", lines-1)) {
		return
	}
	if columns, values := strings.Split(t.head[0], "\t"), strings.Split(t.head[1], "\t"); len(columns) == len(values) {
		t.keep(columns, printed(values))
		t.unclear = false
	}
}
