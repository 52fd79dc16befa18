package testcluster

import (
	"strings"
	"testing"
)

// Postgres returns the connection string of a PostgreSQL superuser.
func Postgres(tb testing.TB) string {
	tb.Helper()
	return variable(tb, "POSTGRES")
}

// An S3Server takes path-style requests in any region. Bucket exists, and the keys may create others.
type S3Server struct {
	Endpoint, Bucket, AccessKey, SecretKey string
}

// S3 returns the SeaweedFS server, which Cluster.Control knows as s3.
func S3(tb testing.TB) S3Server {
	tb.Helper()
	return S3Server{
		Endpoint:  variable(tb, "S3_ENDPOINT"),
		Bucket:    variable(tb, "S3_BUCKET"),
		AccessKey: variable(tb, "S3_ACCESS_KEY"),
		SecretKey: variable(tb, "S3_SECRET_KEY"),
	}
}

// An SSHServer lets in the account that started the cluster.
type SSHServer struct {
	User string
	// Address is host:port.
	Address string
	// Key and KnownHosts are files.
	Key, KnownHosts string
}

// SSH returns the OpenSSH server, which Cluster.Control knows as sshd.
func SSH(tb testing.TB) SSHServer {
	tb.Helper()
	user, address, _ := strings.Cut(variable(tb, "SSH"), "@")
	return SSHServer{User: user, Address: address, Key: variable(tb, "SSH_KEY"), KnownHosts: variable(tb, "SSH_KNOWN_HOSTS")}
}
