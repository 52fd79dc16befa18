package oozie_test

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah-dev/howdah/internal/format/oozie"
	"github.com/howdah-dev/howdah/internal/props"
)

type validateCase struct {
	ID, XML, Code string
	Valid         bool
}

func validateCases(t testing.TB) []validateCase {
	t.Helper()
	data, err := os.ReadFile("testdata/validate.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var cases []validateCase
	for lines := bufio.NewScanner(strings.NewReader(string(data))); lines.Scan(); {
		var c validateCase
		if err := json.Unmarshal(lines.Bytes(), &c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestValidationAgreesWithOozie(t *testing.T) {
	cases := validateCases(t)
	if len(cases) != 111 {
		t.Fatalf("read %d cases, want 111", len(cases))
	}
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			_, problems := oozie.ReadWorkflow("workflow.xml", []byte(c.XML), true)
			code := ""
			if errs := problems.Errors(); len(errs) > 0 {
				code = errs[0].Code
			}
			if code != c.Code {
				t.Errorf("code %q, want %q\n%v\n%s", code, c.Code, problems, c.XML)
			}
		})
	}
}

func TestAllMistakesComeInOnePass(t *testing.T) {
	const source = `<workflow-app xmlns="uri:oozie:workflow:1.0" name="w">
<start to="a"/>
<action name="a" retry-max="lots">
  <shell xmlns="uri:oozie:shell-action:1.0"><exec>x</exec><argumnet>1</argumnet></shell>
  <ok to="bb"/>
  <error to="fial"/>
</action>
<acton name="bb"><fs/><ok to="a"/></acton>
<kill name="fail"><message>m</message></kill>
<end name="end"/>
</workflow-app>`
	_, problems := oozie.ReadWorkflow("w.xml", []byte(source), true)
	want := []string{
		`w.xml:4:59: E0701 <argumnet> does not belong in <shell>; did you mean <argument>?`,
		`w.xml:8:1: E0701 <acton> does not belong in <workflow-app>; did you mean <action>?`,
		`w.xml:8:1: E0701 action "bb" has no <error>; add <error to="..."/>`,
		`w.xml:3:1: E0703 action "a": the retry count "lots" is not a whole number`,
		`w.xml:8:23: E0707 "bb" goes back to "a", which makes a cycle (a -> bb -> a); a workflow runs each node at most once`,
		`w.xml:6:3: E0708 "a" goes to "fial", but there is no such node; did you mean "fail"?`,
	}
	if diff := cmp.Diff(want, strings.Split(problems.Error(), "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestActionBodies(t *testing.T) {
	for body, want := range map[string]string{
		`<shel xmlns="uri:oozie:shell-action:0.3"><exec>x</exec></shel>`: "did you mean <shell>?",
		`<jave><main-class>M</main-class></jave>`:                        "did you mean <java>?",
		`<shell xmlns="uri:oozie:shell-action:9"><exec>x</exec></shell>`: `use xmlns="uri:oozie:shell-action:1.0"`,
		`<hive xmlns="uri:oozie:hive-action:1.0"/>`:                      "has no <script> or <query>",
		`<fs>oops</fs>`:                 `stray text "oops"`,
		`<fs/><timeout>soon</timeout>`:  "neither a number of minutes nor a duration",
		`<fs/><retry policy="random"/>`: "neither periodic nor exponential",
		``:                              "does nothing",
		`<sqoop xmlns="uri:oozie:sqoop-action:1.0"><command>c</command><arg>a</arg></sqoop>`:                "keep one of the two",
		`<spark3 xmlns="uri:oozie:spark3-action:1.0"><master>m</master><name>n</name><jar>j</jar></spark3>`: "",
		`<spark xmlns="uri:oozie:spark3-action:1.0"><master>m</master><name>n</name><jar>j</jar></spark>`:   "",
		`<ours xmlns="uri:example:ours:1"><anything at="all"/></ours>`:                                      "",
		`<fs/><retry max="3" interval="10s" policy="exponential"/><timeout>${limit}</timeout>`:              "",
	} {
		source := `<workflow-app xmlns="uri:oozie:workflow:1.0" name="w"><start to="a"/><action name="a">` +
			body + `<ok to="end"/><error to="end"/></action><end name="end"/></workflow-app>`
		_, problems := oozie.ReadWorkflow("w.xml", []byte(source), true)
		if got := problems.Errors(); want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.Contains(got[0].Message, want)) {
			t.Errorf("%s\n got: %v\nwant: %s", body, got, want)
		}
	}
}

func TestReadConfiguration(t *testing.T) {
	conf, problems := oozie.ReadJobConfig("job.XML", []byte(`<?xml-stylesheet href="c.xsl"?><configuration>
		<property><name> a </name><value> 1 </value><final>true</final></property>
		<property><name>unset</name></property>
		<property name="b" value="2"/>
		<configuration><property><name>a</name><value>3</value></property></configuration>
	</configuration>`))
	if diff := cmp.Diff(props.Map{"a": "3", "b": "2"}, conf); diff != "" || problems != nil {
		t.Error(diff, problems)
	}
	_, problems = oozie.ReadConfiguration("c.xml", []byte(`<configuration><property><name>a</name><vaule>1</vaule></property></configuration>`))
	if !strings.Contains(problems.Error(), "did you mean <value>?") {
		t.Errorf("got %v", problems)
	}
}

func FuzzReadWorkflow(f *testing.F) {
	for _, c := range validateCases(f) {
		f.Add([]byte(c.XML))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		workflow, problems := oozie.ReadWorkflow("w.xml", data, true)
		if problems.Err() != nil {
			return
		}
		for node := range workflow.Reachable() {
			for _, edge := range node.Edges {
				if workflow.Node(edge.To) == nil {
					t.Fatalf("valid, but %s goes nowhere", node.Name)
				}
			}
			if node.Action != nil && node.Action.Body == nil {
				t.Fatalf("valid, but %s has no body", node.Name)
			}
		}
	})
}
