package link

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

const jksMagic = "\xfe\xed\xfe\xed"

// Trusting returns the TLS settings for a host whose certificate one in a Java trust store vouches for.
// With no trust store, the system's certificates count.
func Trusting(host, trustStore, password string) (*tls.Config, error) {
	config := &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}
	if trustStore == "" {
		return config, nil
	}
	certificates, err := readTrustStore(trustStore, password)
	if err != nil {
		return nil, fmt.Errorf("read the trust store %s: %w", trustStore, err)
	}
	config.RootCAs = x509.NewCertPool()
	for _, certificate := range certificates {
		config.RootCAs.AddCert(certificate)
	}
	return config, nil
}

// readTrustStore takes both formats, as Java does: keytool writes PKCS #12 whatever the file is called.
func readTrustStore(file, password string) (certificates []*x509.Certificate, err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(content, []byte(jksMagic)) {
		return pkcs12.DecodeTrustStore(content, password)
	}
	store := keystore.New()
	if err := store.Load(bytes.NewReader(content), []byte(password)); err != nil {
		return nil, fmt.Errorf("its password is wrong, or it is damaged: %w", err)
	}
	for _, alias := range store.Aliases() {
		var own keystore.Certificate
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			own = entry.Certificate
		} else if chain, _ := store.GetPrivateKeyEntryCertificateChain(alias); len(chain) > 0 {
			own = chain[0]
		}
		// One that Go cannot read is no reason to distrust the others.
		if certificate, err := x509.ParseCertificate(own.Content); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates, nil
}
