package secret_test

import (
	"testing"

	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/secret"
)

func TestText(t *testing.T) {
	masker := secret.NewMasker(props.Map{
		"db.password": "hunter2", "DB_PWD": "hunter22", "pin.secret": "ab", "password.file": "/keys/db",
		"api.secret": "a&amp;b;cd", "cancel.token": "false", "url": "jdbc:mysql://db/x?user=me&password=inside1",
	})
	for text, want := range map[string]string{
		"login hunter2 or hunter22":              "login ***** or *****",
		"ab":                                     "*****",
		"table /keys/db false":                   "table /keys/db false",
		"echo inside1":                           "echo *****",
		"postgres://me:p@ss@db/x":                "postgres://me:*****@db/x",
		"hdfs://nn:8020/user/me@EXAMPLE":         "hdfs://nn:8020/user/me@EXAMPLE",
		"import --password 'a b' --table t":      "import --password ***** --table t",
		"jdbc:oracle:thin:scott/tiger@db:1521/x": "jdbc:oracle:thin:scott/*****@db:1521/x",
		"db_pwd_prod=x a&b;cd":                   "db_pwd_prod=***** *****",
		"--password;typed":                       "--password;*****",
		"--password-file /x -Dapi.key=k&more":    "--password-file /x -Dapi.key=*****&more",
		"jdbc:hive2://h/db;user=u;password=pw":   "jdbc:hive2://h/db;user=u;password=*****",
	} {
		if got := masker.Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestArgument(t *testing.T) {
	var none *secret.Masker
	for _, c := range [][3]string{
		{"--password", "two words", "*****"},
		{"--table", "orders", "orders"},
		{"", "PGPASSWORD=two words", "PGPASSWORD=*****"},
		{"--env", "PGPASSWORD=two words", "PGPASSWORD=*****"},
		{"--password=x", "orders", "orders"},
	} {
		if got := none.Argument(c[0], c[1]); got != c[2] {
			t.Errorf("%q %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestASecretIsNeverCutInTwo(t *testing.T) {
	masker := secret.NewMasker(props.Map{"a.password": "abab", "b.password": "hunter2"})
	const text = "x hunter2 abab hunt ab"
	for cut := range len(text) {
		whole := masker.Whole(text[:cut])
		if got := masker.Values(text[:whole]) + masker.Values(text[whole:]); got != "x ***** ***** hunt ab" {
			t.Errorf("read up to %d: got %q", cut, got)
		}
	}
}
