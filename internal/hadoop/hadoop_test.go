package hadoop

import (
	"bytes"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah-dev/howdah/internal/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestConfIsReadAsHadoopReadsIt(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("ZONE", "east")
	for name, body := range map[string]string{
		"core-site.xml": `<property><name> fs.default.name </name><value>
			hdfs://${host.${env.ZONE}}:${env.NO_SUCH:-8020} </value></property>
			<property><name>fixed</name><value>first</value><final>true</final></property>
			<property name="open" value="first"/><property name="loop" value="${loop}${unknown}"/>
			<xi:include href="more.xml"/><xi:include href="absent.xml"><xi:fallback/></xi:include>`,
		"more.xml":      `<property name="host.east" value="nn"/>`,
		"yarn-site.xml": `<property name="fixed" value="second"/><property name="open" value="second"/>`,
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("\uFEFF"+`<configuration xmlns:xi="`+xinclude+`">`+body+"</configuration>"), 0o600))
	}
	conf, err := ReadConf(dir)
	must(t, err)
	for name, want := range map[string]string{"fs.defaultFS": "hdfs://nn:8020", "fixed": "first", "open": "second", "loop": "${loop}${unknown}"} {
		if got := conf.Get(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestATokenFileIsReadWholeOrRefused(t *testing.T) {
	tokens := []Token{{Identifier: bytes.Repeat([]byte{1}, 300), Password: []byte("p"), Kind: KindHDFS, Service: "ha-hdfs:a", Alias: "other"}}
	data := EncodeTokens(tokens)
	got, err := DecodeTokens(data)
	must(t, err)
	if diff := cmp.Diff(tokens, got); diff != "" {
		t.Error(diff)
	}
	for size := range len(data) - 1 {
		if _, err := DecodeTokens(data[:size]); err == nil {
			t.Fatalf("its first %d bytes were accepted", size)
		}
	}
}

func TestAServerThatHangsUpIsUnavailable(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	site, err := Open(Options{})
	must(t, err)
	service, err := site.NameNode(listener.Addr().String())
	must(t, err)
	_, err = site.Client(service, "alice").Call(t.Context(), "getServerDefaults", nil)
	if !errors.Is(err, storage.ErrUnavailable) || !strings.Contains(err.Error(), listener.Addr().String()) {
		t.Errorf("got %v", err)
	}
}
