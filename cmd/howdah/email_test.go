package main

import (
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"
)

func emailTo(to, more string) string {
	return `<email xmlns="uri:oozie:email-action:0.2"><to>` + to + `</to><subject>s</subject><body>b</body>` + more + `</email>`
}

func TestEmailArrivesAsWritten(t *testing.T) {
	t.Parallel()
	server := new(mailServer).start(t, "none")
	r := newTrial(t, server.settings(""))
	subject, table := strings.Repeat("每日报表", 30), "地区,\x00\xff\n.\n"
	r.write("hdfs/out/销售 \"报表\".csv", table)
	body := `<email xmlns="uri:oozie:email-action:0.2"><to>"Li, 雷" &lt;li@example.org>； ops,</to><cc>cc@example.org</cc><bcc>hidden@example.org</bcc>
		<subject>${subject}</subject><body>&lt;b>你好&lt;/b>&#10;.&#10;end</body><content_type>text/html; charset=GBK</content_type>
		<attachment>hdfs://nn:8020/out/销售 "报表".csv, /empty</attachment></email>`

	preview, err := r.launch(body, "-D", "subject=x", "--dry-run").Output()
	if err != nil || !strings.Contains(string(preview), "bcc: hidden@example.org") || !strings.Contains(string(preview), "你好") || len(server.all()) > 0 {
		t.Fatalf("the dry run: %v\n%s", err, preview)
	}
	r.expect(r.run(body, "-D", "subject="+subject+"\r\nBcc: evil@example.org"), "SUCCEEDED", "", "")
	got := server.all()[0]
	if !slices.Equal(got.to, []string{"li@example.org", "ops@example.org", "cc@example.org", "hidden@example.org"}) || got.from != "howdah@example.org" || strings.Contains(got.text, "hidden") {
		t.Fatalf("%+v", got)
	}
	message, err := mail.ReadMessage(strings.NewReader(got.text))
	r.check(err)
	to, err := message.Header.AddressList("To")
	r.check(err)
	decoded, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	if err != nil || decoded != subject+" Bcc: evil@example.org" || message.Header.Get("Bcc") != "" || to[0].Name != "Li, 雷" || message.Header.Get("Cc") != "<cc@example.org>" {
		t.Fatalf("%v\n%s", err, got.text)
	}
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	r.check(err)
	parts := multipart.NewReader(message.Body, params["boundary"])
	for _, want := range [][2]string{{"text/html; charset=UTF-8", "<b>你好</b>\r\n.\r\nend"}, {`销售 "报表".csv`, table}, {"empty", ""}} {
		part, err := parts.NextPart()
		r.check(err)
		name, content := part.Header.Get("Content-Type"), io.Reader(part)
		if part.FileName() != "" {
			name, content = part.FileName(), base64.NewDecoder(base64.StdEncoding, part)
		}
		if text, err := io.ReadAll(content); err != nil || [2]string{name, string(text)} != want {
			t.Errorf("got %q with %q, %v; want %q", name, text, err, want)
		}
	}
}

func TestEmailThatFailsSendsNothing(t *testing.T) {
	t.Parallel()
	server := new(mailServer).start(t, "none")
	r := newTrial(t, server.settings(""))
	attach := func(name string) string { return emailTo("a@example.org", "<attachment>"+name+"</attachment>") }
	r.check(os.Symlink(r.write("private", "x"), r.dir+"/hdfs/link"))
	r.check(os.Truncate(r.write("hdfs/large", ""), 65<<20))
	for _, c := range []struct{ body, job, code, says string }{
		{emailTo(" , ", ""), "KILLED", "EM001", "names nobody"},
		{emailTo("a@example.org&#13;&#10;Bcc: b@example.org", ""), "KILLED", "EM004", "no address"},
		{emailTo("a@example.org", "<content_type>text/html&#10;X: y</content_type>"), "KILLED", "EM007", "content_type"},
		{emailTo("a@example.org,550@example.org", ""), "KILLED", "EM007", "not for 550@"},
		{emailTo("a@example.org,451@example.org", ""), "SUSPENDED", "EM007", "not for 451@"},
		{attach("/missing"), "KILLED", "EM007", "cannot attach"},
		{attach("/large"), "KILLED", "EM008", "64 MiB"},
		{attach("/link"), "KILLED", "EM008", "leaves its mount"},
		{attach("file://" + r.dir + "/private"), "KILLED", "EM008", "attach_from"},
	} {
		r.expect(r.run(c.body), c.job, c.code, c.says)
	}

	r.write(r.home+"/howdah.yaml", server.settings("attach_from: ['"+r.dir+"/me', .]"))
	r.check(os.Symlink(r.home, r.dir+"/me/home"))
	r.check(os.Symlink(r.dir+"/private", r.dir+"/me/link"))
	r.expect(r.run(attach("file://"+r.dir+"/me/link")), "KILLED", "EM008", "attach_from")
	r.expect(r.run(attach("file://"+r.dir+"/me/home/howdah.yaml")), "KILLED", "EM008", "Howdah's own")
	r.expect(r.run(attach("hdfs://other:1/howdah.yaml"), "--mount", "hdfs://other:1="+r.home), "KILLED", "EM008", "Howdah's own")
	if len(server.all()) > 0 {
		t.Fatalf("%+v", server.all())
	}
	r.expect(r.run(attach("file://"+r.dir+"/me/empty")), "SUCCEEDED", "", "")
}

func TestEmailServerThatIsDownIsTriedAgain(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	calls := make(chan bool, 10)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			calls <- true
			_ = conn.Close()
		}
	}()
	r := newTrial(t, (&mailServer{port: listener.Addr().(*net.TCPAddr).Port}).settings(""))
	r.expect(r.run(emailTo("a@example.org", ""), "-D", "oozie.wf.action.max.retries=2", "-D", "oozie.wf.action.retry.interval=0"), "SUSPENDED", "EM007", "nothing was sent")
	if len(calls) != 3 {
		t.Errorf("%d tries, want 3", len(calls))
	}
}

func TestEmailSignsInOverTLS(t *testing.T) {
	t.Parallel()
	for _, security := range []string{"starttls", "implicit"} {
		server := new(mailServer).start(t, security)
		r := newTrial(t, server.settings("user: u, password_file: password, tls: "+security))
		r.write(r.home+"/password", "\ufeffopen sesame\r\n")
		r.expect(r.run(emailTo("a@example.org", "")), "KILLED", "EM007", "certificate")
		r.write(r.home+"/ca.pem", server.certificate)
		r.write(r.home+"/howdah.yaml", server.settings("user: u, password_file: password, ca_file: ca.pem, tls: "+security))
		r.expect(r.run(emailTo("a@example.org", "")), "SUCCEEDED", "", "")
		if got := server.all(); len(got) != 1 || !got[0].secured || got[0].user != "u" {
			t.Errorf("%s: %+v", security, got)
		}
	}
	server := new(mailServer).start(t, "none")
	r := newTrial(t, server.settings("user: u, password_env: WORD, tls: starttls"))
	r.expect(r.run(emailTo("a@example.org", "")), "KILLED", "EM007", "WORD, which mail.password_env names")
	r.env = []string{"WORD=wrong"}
	r.expect(r.run(emailTo("a@example.org", "")), "KILLED", "EM007", "does not support STARTTLS")
	r.write(r.home+"/howdah.yaml", server.settings("user: u, password_env: WORD"))
	r.expect(r.run(emailTo("a@example.org", "")), "KILLED", "EM007", "535")
	r.env = []string{"WORD=open sesame"}
	r.expect(r.run(emailTo("a@example.org", "")), "SUCCEEDED", "", "")
}

func TestEmailInDoubtIsNotSentAgain(t *testing.T) {
	t.Parallel()
	server := (&mailServer{taken: func(conn *smtp.Conn) error { return conn.Conn().Close() }}).start(t, "none")
	r := newTrial(t, server.settings(""))
	r.expect(r.run(emailTo("a@example.org", ""), "-D", "oozie.wf.action.max.retries=3"), "SUSPENDED", "EM007", "may have been sent")

	silent := (&mailServer{taken: func(*smtp.Conn) error { <-t.Context().Done(); return nil }}).start(t, "none")
	s := newTrial(t, silent.settings("")).start()
	id := s.submit("?action=start", inline(chainOf(emailTo("a@example.org", "")), nil))
	s.await("the message", func() bool { return len(silent.all()) > 0 })
	s.kill()
	s.start().awaitStatus(id, "SUSPENDED")
	if len(server.all()) != 1 || len(silent.all()) != 1 {
		t.Errorf("sent %d and %d times", len(server.all()), len(silent.all()))
	}
}
