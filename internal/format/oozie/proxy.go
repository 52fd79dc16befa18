package oozie

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/diag"
	"github.com/howdah-dev/howdah/internal/props"
)

const (
	resourceManagerProperty = "yarn.resourcemanager.address"
	nameNodeProperty        = "fs.default.name"
)

// ProxyDefinition writes the one-action workflow that a hive, pig, sqoop or mapreduce submission stands for.
// As in Oozie, a script's text stays in the job's properties, and the action names a file for it.
func ProxyDefinition(kind string, conf props.Map) (string, diag.List) {
	action := proxyAction{name: kind, conf: props.Map{}}
	var work string
	switch kind {
	case "hive", "pig":
		work = "oozie." + kind + ".script"
		action.add("script", "dummy."+kind)
		action.add("param", numbered(conf, work+".params")...)
		action.add("argument", action.takeDefines(numbered(conf, "oozie."+kind+".options"))...)
	case "sqoop":
		work = "oozie.sqoop.command"
		action.takeDefines(numbered(conf, "oozie.sqoop.options"))
		action.add("arg", strings.Split(conf.Get(work), "\n")...)
	case "mapreduce":
		action.name, action.conf = "map-reduce", props.Merge(conf)
		for _, name := range []string{"user.name", resourceManagerProperty, nameNodeProperty} {
			delete(action.conf, name)
		}
	default:
		return "", diag.Errorf(diag.Pos{}, "E0303", "a job of type %q cannot be submitted", kind)
	}
	if work != "" && conf.Get(work) == "" {
		return "", diag.Errorf(diag.Pos{}, "E0401", "a %s submission needs the property %s", kind, work)
	}
	action.add("resource-manager", props.List(conf.Get(resourceManagerProperty))...)
	action.add("name-node", props.List(cmp.Or(conf.Get("fs.defaultFS"), conf.Get(nameNodeProperty)))...)
	action.add("file", props.List(conf.Get("oozie.files"))...)
	action.add("archive", props.List(conf.Get("oozie.archives"))...)
	return `<workflow-app xmlns="uri:oozie:workflow:1.0" name="oozie-` + kind + `">` + "\n" +
		`<start to="` + kind + `1"/>` + "\n" +
		`<action name="` + kind + `1"><` + action.name + ">\n" + action.body.String() + props.FormatXML(action.conf) + "\n" +
		`</` + action.name + `><ok to="end"/><error to="fail"/></action>` + "\n" +
		`<kill name="fail"><message>` + kind + ` failed: ${wf:errorMessage(wf:lastErrorNode())}</message></kill>` + "\n" +
		`<end name="end"/>` + "\n</workflow-app>\n", nil
}

type proxyAction struct {
	name string
	body strings.Builder
	conf props.Map
}

func (a *proxyAction) add(element string, texts ...string) {
	for _, text := range texts {
		a.body.WriteString("<" + element + ">" + props.EscapeXML(text) + "</" + element + ">\n")
	}
}

// takeDefines puts each -Dname=value in the action's configuration, and returns the other options.
func (a *proxyAction) takeDefines(options []string) (others []string) {
	for _, option := range options {
		if define, ok := strings.CutPrefix(option, "-D"); ok {
			name, value, _ := strings.Cut(define, "=")
			a.conf[name] = value
		} else {
			others = append(others, option)
		}
	}
	return others
}

// numbered reads a list as Oozie's client writes one: name.size, then name.0, name.1 and so on.
func numbered(conf props.Map, name string) (items []string) {
	size, _ := strconv.Atoi(conf.Get(name + ".size"))
	for i := range min(size, len(conf)) {
		items = append(items, conf.Get(name+"."+strconv.Itoa(i)))
	}
	return items
}
