package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// shape writes the same graph of /bin/true steps as a workflow and as a Makefile.
type shape func(steps int) (nodes, makefile string)

const trueAction = `<shell xmlns="uri:oozie:shell-action:1.0"><exec>/bin/true</exec></shell>`

func step(i int, next string) string {
	return fmt.Sprintf(`<action name="s%d">%s<ok to="%s"/><error to="fail"/></action>`+"\n", i, trueAction, next)
}

func chain(steps int) (nodes, makefile string) {
	var xml, rules strings.Builder
	xml.WriteString(`<start to="s1"/>`)
	fmt.Fprintf(&rules, "all: s%d\ns0:\n", steps)
	for i := 1; i <= steps; i++ {
		next := fmt.Sprint("s", i+1)
		if i == steps {
			next = "end"
		}
		xml.WriteString(step(i, next))
		fmt.Fprintf(&rules, "s%d: s%d\n\t@/bin/true\n", i, i-1)
	}
	return xml.String(), rules.String()
}

func fan(steps int) (nodes, makefile string) {
	var paths, actions, targets strings.Builder
	for i := 1; i <= steps; i++ {
		fmt.Fprintf(&paths, `<path start="s%d"/>`, i)
		actions.WriteString(step(i, "join"))
		fmt.Fprintf(&targets, " s%d", i)
	}
	return `<start to="fork"/><fork name="fork">` + paths.String() + "</fork>\n" + actions.String() + `<join name="join" to="end"/>`,
		"all:" + targets.String() + "\n" + targets.String() + ":\n\t@/bin/true\n"
}

func write(dir string, graph shape, steps int) error {
	nodes, makefile := graph(steps)
	workflow := `<workflow-app xmlns="uri:oozie:workflow:1.0" name="bench">` + nodes +
		`<kill name="fail"><message>failed</message></kill><end name="end"/></workflow-app>`
	return errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "workflow.xml"), []byte(workflow), 0o600),
		os.WriteFile(filepath.Join(dir, "Makefile"), []byte(makefile), 0o600),
	)
}

// idleChain is a chain of steps that start no process.
func idleChain(steps int) (nodes, makefile string) {
	nodes, _ = chain(steps)
	return strings.ReplaceAll(nodes, trueAction, `<fs><mkdir path="file:///tmp"/></fs>`), ""
}
