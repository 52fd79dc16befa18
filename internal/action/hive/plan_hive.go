package hive

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/action/process"
	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/format/xmltree"
	"github.com/howdah-dev/howdah/internal/hive"
	"github.com/howdah-dev/howdah/internal/hive/hql"
	"github.com/howdah-dev/howdah/internal/props"
)

func planHive(ctx context.Context, j *job, servers map[string]string) error {
	if err := j.refuseArguments("-d", "--define", "-e", "-f", "-H", "--help", "--hiveconf", "--hivevar", "-s", "--silent", "-D"); err != nil {
		return err
	}
	conf, err := j.hiveSite(ctx)
	if err != nil {
		return err
	}
	if j.URL = serverFor(conf, servers); j.URL == "" {
		j.needsProgram("a hive action that hive.map in howdah.yaml gives no HiveServer2")
	}
	if len(j.Arguments) > 0 {
		j.needsProgram("the argument " + j.Arguments[0])
	}
	if j.Jars = process.Jars(j.plan.Files); len(j.Jars) > 0 {
		j.needsProgram("the jar " + j.Jars[0])
	}
	if statement, found := firstLocal(j.statements); found {
		j.needsProgram(fmt.Sprintf("the statement at %s:%d", j.Script, statement.Lines[0]))
	}
	if j.reason != "" {
		j.URL, j.Conf = "", conf
		return j.useProgram("hive")
	}
	// A server has its own way to the metastore and the cluster.
	own := []string{"hive.metastore.", "metastore.", "javax.jdo.", "datanucleus.", "hive.server2.", "hcat.", "hive2.", "fs.default"}
	for name, value := range conf {
		switch {
		case slices.ContainsFunc(own, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		case containsAny(value, "--", "\n") || value != strings.TrimSpace(value): // SET would change it, so it goes with the session's opening
			j.Conf[name] = value
		default:
			j.Optional[name] = value
		}
	}
	return j.chooseDriver()
}

// hiveSite returns the action's configuration, on top of a hive-site.xml that it ships.
func (j *job) hiveSite(ctx context.Context) (props.Map, error) {
	conf := props.Map{}
	for _, file := range j.plan.Files {
		if file.Name != "hive-site.xml" || j.unknown(file.Source.Name) {
			continue
		}
		content, err := file.Source.ReadAll(ctx, xmltree.MaxFileSize)
		if err != nil {
			return nil, err
		}
		shipped, problems := oozie.ReadConfiguration(file.Source.String(), content)
		if problems != nil {
			return nil, refusef("%v", problems)
		}
		conf = shipped
	}
	conf = props.Merge(conf, j.plan.Process.Conf)
	for name, value := range conf {
		if value == "" || strings.HasPrefix(name, "oozie.launcher.") { // to Hadoop, an empty value is none
			delete(conf, name)
		}
	}
	return conf, nil
}

// serverFor never gives the default to an action that names a metastore, whose tables may be others of the same names.
func serverFor(conf props.Map, servers map[string]string) string {
	named := hive.Addresses(conf["hive.metastore.uris"] + "," + conf["metastore.thrift.uris"])
	if len(named) == 0 && conf["javax.jdo.option.ConnectionURL"] == "" {
		return servers["default"]
	}
	for metastores, url := range props.Map(servers).Sorted() {
		if slices.ContainsFunc(hive.Addresses(metastores), func(address string) bool { return slices.Contains(named, address) }) {
			return url
		}
	}
	return ""
}

// firstLocal finds a statement that means the client's own files or shell, which a server would take for its own or refuse.
func firstLocal(statements []hql.Statement) (hql.Statement, bool) {
	local := regexp.MustCompile(`(?is)^(!|(source|quit|exit)\b|dfs\s+-(put|get|copyFrom|copyTo|moveFrom|appendTo)|set\s+hive\.cli\.errors)|\bLOCAL\s+(INPATH|DIRECTORY)\b|\$\{(env|system):|\bfile:/`)
	for _, s := range statements {
		shipped := s.Verb() == "add" && slices.ContainsFunc(strings.Fields(s.Text)[min(2, len(strings.Fields(s.Text))):], func(file string) bool { return !strings.Contains(file, "://") })
		if shipped || local.MatchString(s.Text) {
			return s, true
		}
	}
	return hql.Statement{}, false
}
