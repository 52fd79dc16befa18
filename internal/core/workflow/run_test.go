package workflow_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah-dev/howdah/internal/core/workflow"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
)

var (
	success = workflow.Outcome{}
	failure = workflow.Outcome{Fault: &model.Fault{Code: "1", Message: "exit 1"}}
	stopped = workflow.Outcome{Stopped: true}
)

func action(name, body, ok, onError string) string {
	return `<action name="` + name + `">` + body + `<ok to="` + ok + `"/><error to="` + onError + `"/></action>`
}

func single(t *testing.T, body string, conf props.Map) *world {
	t.Helper()
	return newWorld(t, parse(t, `<start to="a"/>`+action("a", body, "end", "fail"), true), conf)
}

func forked(t *testing.T, onError string) *world {
	t.Helper()
	return newWorld(t, parse(t, `<start to="f"/><fork name="f"><path start="a"/><path start="b"/></fork>`+
		action("a", "<fs/>", "j", onError)+action("b", "<fs/>", "j", onError)+action("tell", "<fs/>", "fail", "fail")+
		`<join name="j" to="c"/>`+action("c", "<fs/>", "end", "fail"), true), nil)
}

func TestOtherBranchesRunOnUntilAKillNode(t *testing.T) {
	w := forked(t, "tell")
	w.start("b")
	w.finish("a", failure)
	if len(w.stopping) > 0 {
		t.Fatal("b was stopped before the kill node")
	}
	w.finish("tell", success)
	if !w.stopping[w.latest("b").Seq] || w.record.Status != workflow.Running {
		t.Fatalf("the run is %s and b is not being stopped", w.record.Status)
	}
	w.finish("b", stopped)
	w.expect(workflow.Killed, "a: 1")
}

func TestASharedHandlerRunsOnce(t *testing.T) {
	w := forked(t, "tell")
	w.finish("a", failure)
	w.finish("b", failure)
	if len(w.requested) != 1 {
		t.Fatalf("%d steps wait to start", len(w.requested))
	}
}

func TestRerunKeepsWhatSucceeded(t *testing.T) {
	w := forked(t, "tell")
	w.finish("b", success)
	w.finish("a", failure)
	w.finish("tell", success)
	w.rerun()
	w.finish("a", failure)
	w.finish("tell", success) // the handler tells of the second failure too
	w.rerun()
	w.finish("a", success)
	w.finish("c", success)
	w.expect(workflow.Succeeded, "")
	if b := w.latest("b"); b.Rerun != 0 || w.record.Rerun != 2 {
		t.Errorf("b ran in rerun %d of %d", b.Rerun, w.record.Rerun)
	}
}

func TestRerunKeepsADecisionUnlessItLedToAKillNode(t *testing.T) {
	definition := parse(t, `<start to="d"/><decision name="d"><switch><case to="fail">${fs:exists('/out')}</case><default to="a"/></switch></decision>`+
		action("a", "<fs/>", "end", "fail"), true)
	w := newWorld(t, definition, nil)
	w.answer(w.latest("d").Seq, workflow.Answer{Value: true})
	w.rerun()
	w.answer(w.latest("d").Seq, workflow.Answer{Value: false})
	w.finish("a", failure)
	w.rerun()
	w.finish("a", success)
	w.expect(workflow.Succeeded, "")
}

func TestRetryDelays(t *testing.T) {
	for body, want := range map[string][]time.Duration{
		`<retry max="2"/>`: {10 * time.Minute, 10 * time.Minute},
		`<retry max="${n}" interval="10s" policy="exponential"/>`: {10 * time.Second, 20 * time.Second, 40 * time.Second},
	} {
		w := single(t, "<fs/>"+body, props.Map{"n": "3"})
		var got []time.Duration
		for w.finish("a", failure); w.record.Status == workflow.Running; w.finish("a", failure) {
			w.crash() // the wait is stored
			before := w.now
			w.wake(w.latest("a").Seq)
			got = append(got, w.now.Sub(before))
		}
		if w.expect(workflow.Killed, "a: 1"); !cmp.Equal(got, want) {
			t.Errorf("%s: waited %v, want %v", body, got, want)
		}
	}
}

func TestATransientFaultRetriesThenSuspends(t *testing.T) {
	w := single(t, "<fs/>", nil)
	transient := workflow.Outcome{Fault: &model.Fault{Severity: model.SeverityTransient, Code: "JA009", Message: "no route"}}
	for range 3 {
		w.finish("a", transient)
		w.wake(w.latest("a").Seq)
	}
	w.finish("a", transient)
	if w.expect(workflow.Suspended, "a: no route"); w.latest("a").Status != workflow.StepStartManual {
		t.Fatalf("a is %s", w.latest("a").Status)
	}
	w.apply(workflow.Resume{})
	w.finish("a", success)
	w.expect(workflow.Succeeded, "")
}

func TestATimeoutCountsFromExecution(t *testing.T) {
	w := single(t, "<fs/><timeout>90s</timeout>", nil)
	w.start("a")
	seq, began := w.latest("a").Seq, w.now.Add(time.Hour)
	w.apply(workflow.Began{Seq: seq, At: began})
	if w.wake(seq); !w.now.Equal(began.Add(90*time.Second)) || !w.stopping[seq] {
		t.Fatalf("at %s, stopping is %v", w.now, w.stopping)
	}
	w.finish("a", stopped)
	w.expect(workflow.Killed, "a: TIMEOUT")
}

func TestAnUndefinedVariableFailsTheRun(t *testing.T) {
	w := single(t, `<fs><mkdir path="${outptDir}/x"/></fs>`, props.Map{"outputDir": "/o"})
	w.expect(workflow.Failed, `a: variable "outptDir" is not defined, in ${outptDir}; did you mean "outputDir"? (w.xml:1:91)`)
}

func TestCapturedOutputReachesLaterSteps(t *testing.T) {
	w := newWorld(t, parse(t, `<start to="a"/>`+action("a", "<fs/>", "b", "fail")+
		action("b", `<fs><mkdir path="${wf:actionData('a').n + 1} ${toJsonStr(wf:actionData('a'))} ${wf:transition('a')} ${url}"/></fs>`, "end", "fail"), true),
		props.Map{"url": "x?a=1&amp;b=2"})
	w.finish("a", workflow.Outcome{Output: []byte("n=41\n")})
	w.crash()
	if got, want := w.start("b").Body.Child("mkdir").Attr("path").Text(), `42 {"n":"41"} b x?a=1&b=2`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestConfigurationLayers(t *testing.T) {
	property := func(name, value string) string {
		return "<property><name>" + name + "</name><value>" + value + "</value></property>"
	}
	definition := parse(t, `<global><name-node>nn</name-node><launcher><queue>q</queue></launcher><job-xml>g.xml</job-xml><configuration>`+
		property("inline", "${never}")+property("global", "global")+`</configuration></global><start to="a"/>`+
		action("a", `<fs><job-xml>a.xml</job-xml><configuration>`+property("inline", "inline")+`</configuration></fs>`, "end", "fail"), true)
	inputs := &workflow.Inputs{Conf: props.Map{"v": "V"}, Defaults: props.Map{"global": "default", "default": "default"}}
	task, err := workflow.NewPreview(definition, inputs, func(q workflow.Question) workflow.Answer {
		return workflow.Answer{Properties: props.Map{"default": q.Path, "file": q.Path + " ${v}", q.Path: "${system:tmp}"}}
	}).Task(definition.Node("a").Action)
	want := props.Map{
		"inline": "inline", "global": "global", "oozie.launcher.queue": "q", "default": "default",
		"file": "a.xml V", "a.xml": "${system:tmp}", "g.xml": "${system:tmp}",
	}
	if err != nil || !cmp.Equal(task.Conf, want) || task.Global.NameNode != "nn" {
		t.Errorf("got %+v, %v", task, err)
	}
}

func TestStoredStepsHoldNoPassword(t *testing.T) {
	w := single(t, `<shell><exec>x</exec><argument>-p${dbPassword}</argument><argument>--password</argument><argument>typed</argument></shell>`,
		props.Map{"dbPassword": "hunter2"})
	w.finish("a", workflow.Outcome{Fault: &model.Fault{Code: "1", Message: "hunter2 was refused"}})
	step := w.latest("a")
	if stored := step.Conf + step.ErrorMessage; strings.Contains(stored, "hunter2") || strings.Contains(stored, "typed") || !strings.Contains(stored, "-p*****") {
		t.Error(stored)
	}
}

func TestLint(t *testing.T) {
	definition := parse(t, `<start to="d"/><decision name="d"><switch>
		<case to="end">${wf:actionData('q').rate le '0.01'}</case>
		<case to="end">${fs:fileSize(pth) gt '10'}</case>
		<case to="end">${wf:usr()}</case>
		<case to="end">${1 +}</case>
		<case to="end">mode eq 1</case>
		<default to="end"/></switch></decision>`, true)
	problems := workflow.Lint(definition, props.Map{"path": "/"}).Warnings()
	want := []string{"write 0.01 without the quotes", `did you mean "path"?`, `did you mean "wf:user"?`, "will fail", "never true"}
	if len(problems) != len(want) {
		t.Fatal(problems)
	}
	for i, text := range want {
		if !strings.Contains(problems[i].Message, text) {
			t.Errorf("got %q, want %q", problems[i].Message, text)
		}
	}
}
