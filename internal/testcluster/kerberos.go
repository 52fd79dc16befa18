package testcluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Secured is the instance that has Kerberos on. Its services are hdfs/localhost, yarn/localhost, mapred/localhost,
// hive/localhost, hbase/localhost and HTTP/localhost.
type Secured struct {
	Cluster

	Realm string
	// Krb5Conf is the value for KRB5_CONFIG.
	Krb5Conf string
}

// Kerberos returns the instance that has Kerberos on.
func Kerberos(tb testing.TB) Secured {
	tb.Helper()
	return Secured{
		Cluster:  cluster(tb, "KERBEROS_"),
		Realm:    variable(tb, "KERBEROS_REALM"),
		Krb5Conf: variable(tb, "KERBEROS_KRB5_CONF"),
	}
}

// Keytab returns the keytab file of howdah, alice or bob.
func (s Secured) Keytab(user string) string { return filepath.Join(s.keytabs(), user+".keytab") }

// Ticket logs the user in and returns the ticket cache, the value for KRB5CCNAME.
func (s Secured) Ticket(tb testing.TB, user string) string {
	tb.Helper()
	cache := filepath.Join(tb.TempDir(), "ticket")
	kinit := exec.CommandContext(tb.Context(), "kinit", "-k", "-t", s.Keytab(user), "-c", cache, user)
	kinit.Env = append(os.Environ(), s.Env(tb)...)
	output(tb, kinit)
	return cache
}

func (c Cluster) keytabs() string { return filepath.Join(c.Dir, "keytabs") }
