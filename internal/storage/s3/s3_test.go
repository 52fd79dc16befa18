package s3

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"

	"github.com/howdah-dev/howdah/internal/storage"
)

type settings map[string]string

func (s settings) get(name string) string { return s[strings.TrimPrefix(name, "fs.s3a.")] }

// fake answers in place of the network, so no test here makes a connection.
type fake http.HandlerFunc

func (f fake) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	f(recorder, r)
	return recorder.Result(), nil
}

func clearEnvironment(t *testing.T) {
	for _, name := range []string{"ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN", "REGION", "DEFAULT_REGION", "ENDPOINT_URL", "ENDPOINT_URL_S3"} {
		t.Setenv("AWS_"+name, "")
	}
}

func open(t *testing.T, given settings, server fake) *Bucket {
	t.Helper()
	clearEnvironment(t)
	given["access.key"], given["secret.key"] = "key", "secret"
	bucket, err := New("data", given.get, server)
	if err != nil {
		t.Fatal(err)
	}
	return bucket
}

func TestWhereARequestGoesAndHowItIsSigned(t *testing.T) {
	for want, given := range map[string]settings{
		"https://data.s3.ap-south-1.amazonaws.com/x key ap-south-1":    {},
		"https://data.s3.ap-south-1.amazonaws.com/x own ap-south-1":    {"endpoint": "s3.amazonaws.com", "bucket.data.access.key": "own"},
		"https://data.s3.eu-west-2.amazonaws.com/x key eu-west-2":      {"endpoint.region": "eu-west-2"},
		"https://data.s3-eu-west-1.amazonaws.com/x key eu-west-1":      {"endpoint": "s3-eu-west-1.amazonaws.com"},
		"https://data.s3.cn-north-1.amazonaws.com.cn/x key cn-north-1": {"endpoint": "s3.cn-north-1.amazonaws.com.cn"},
		"http://store.invalid:9000/data/x key us-east-1":               {"endpoint": " store.invalid:9000\n", "connection.ssl.enabled": "false", "path.style.access": "true"},
		"https://data.own.invalid/x key north":                         {"endpoint": "all.invalid", "bucket.data.endpoint": "own.invalid", "endpoint.region": "north"},
	} {
		got := ""
		_, err := open(t, given, func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/x") {
				w.Header().Set(regionHeader, "ap-south-1")
				w.WriteHeader(http.StatusMovedPermanently)
				return
			}
			_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
			scope := strings.Split(credential, "/")
			got = fmt.Sprint(r.URL, " ", scope[0], " ", scope[2])
		}).Lstat(t.Context(), "/x")
		if got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

// The providers are only chosen; none is asked for keys.
func TestTheMachinesRoleIsUsedOnlyIfNamed(t *testing.T) {
	clearEnvironment(t)
	for want, given := range map[string]settings{
		"nothing":       {},
		"no keys":       {"endpoint": "store.invalid"},
		"only one":      {"access.key": "key"},
		"not supported": {"aws.credentials.provider": "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider", "access.key": "key", "secret.key": "secret"},
		"role":          {"aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,\n org.apache.hadoop.fs.s3a.auth.IAMInstanceCredentialsProvider"},
	} {
		provider, err := findCredentials(given.get)
		got := fmt.Sprint(err)
		if aws.IsCredentialsProvider(provider, (*ec2rolecreds.Provider)(nil)) {
			got = "role"
		} else if provider == nil && err == nil {
			got = "nothing"
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func listing(keys ...string) string {
	text := "<ListBucketResult>"
	for _, key := range keys {
		text += "<Contents><Key>" + key + "</Key><Size>1</Size></Contents>"
	}
	return text + "</ListBucketResult>"
}

// folderOf serves a folder d, and hands every change to another handler.
func folderOf(keys string, change fake) fake {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodHead:
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodGet && r.URL.Query().Get("prefix") == "d/":
			_, _ = fmt.Fprint(w, listing(strings.Fields(keys)...))
		case r.Method == http.MethodGet:
			_, _ = fmt.Fprint(w, listing())
		default:
			change(w, r)
		}
	}
}

func TestAKeyThatABatchLeavesIsAnError(t *testing.T) {
	for code, want := range map[string]error{"AccessDenied": fs.ErrPermission, "InternalError": storage.ErrUnavailable} {
		err := open(t, settings{"endpoint.region": "r"}, folderOf("d/a d/b", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, "<DeleteResult><Error><Key>d/b</Key><Code>%s</Code></Error></DeleteResult>", code)
		})).RemoveAll(t.Context(), "/d")
		if !errors.Is(err, want) || !strings.Contains(err.Error(), "d/b stays") {
			t.Errorf("%s: got %v", code, err)
		}
	}
}

func TestAKeyCannotNameTheFolderAbove(t *testing.T) {
	entries, err := fs.ReadDir(open(t, settings{"endpoint.region": "r"}, folderOf("d/ d/. d/.. d/a", nil)).Reader(t.Context()), "d")
	if len(entries) != 1 || entries[0].Name() != "a" || err != nil {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestEveryWriteIsEncryptedAsConfigured(t *testing.T) {
	writes := make(chan string, 10)
	bucket := open(t, settings{"endpoint.region": "r", "server-side-encryption-algorithm": "SSE-KMS", "encryption.key": "ours"},
		folderOf("d/a", func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPut {
				writes <- r.Header.Get("X-Amz-Server-Side-Encryption") + " " + r.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id")
			}
			_, _ = fmt.Fprint(w, "<Result/>")
		}))
	if err := errors.Join(bucket.Touch(t.Context(), "/flag"), bucket.Rename(t.Context(), "/d", "/e")); err != nil || len(writes) < 3 {
		t.Fatalf("got %v after %d writes", err, len(writes))
	}
	close(writes)
	for got := range writes {
		if got != "aws:kms ours" {
			t.Errorf("a write had %q", got)
		}
	}
	if _, err := readConfig(settings{"encryption.algorithm": "CSE-KMS"}.get); err == nil {
		t.Error("files would be read and written without the client's encryption")
	}
}

func TestThrottlingMayPass(t *testing.T) {
	_, err := open(t, settings{"endpoint.region": "r"}, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}).Lstat(t.Context(), "/x")
	if !errors.Is(err, storage.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
