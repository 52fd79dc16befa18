package sasl

import (
	"cmp"
	"crypto/hmac"
	"crypto/md5"
	"crypto/rand"
	"crypto/rc4"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The sizes of what follows a protected message: its code, then a type and a sequence number.
const (
	codeSize    = 10
	trailerSize = 6
)

// Digest is the mechanism DIGEST-MD5 of RFC 2831, by which Hadoop checks a token.
type Digest struct {
	User, Password string
	// URI is the service and host, with "/" between them.
	URI        string
	Acceptable []Protection

	clientNonce      string
	proof            string // that the server must give
	chosen, agreed   Protection
	sending, getting direction
}

// direction is the keys and count of the messages that go one way.
type direction struct {
	key      []byte
	cipher   *rc4.Cipher
	sequence uint32
}

// Step implements Mechanism.
func (d *Digest) Step(challenge []byte) ([]byte, error) {
	values := directives(string(challenge))
	if d.proof != "" {
		if !hmac.Equal([]byte(values["rspauth"]), []byte(d.proof)) {
			return nil, errors.New("the server does not know the token's password")
		}
		d.agreed = d.chosen
		return nil, nil
	}
	var offered []Protection
	for _, level := range items(cmp.Or(values["qop"], string(Authentication))) {
		if Protection(level) != Privacy || slices.Contains(items(values["cipher"]), "rc4") {
			offered = append(offered, Protection(level))
		}
	}
	var err error
	if d.chosen, err = choose(d.Acceptable, offered); err != nil {
		return nil, err
	}
	d.clientNonce = cmp.Or(d.clientNonce, rand.Text())
	secret := hash(hash(d.User+":"+values["realm"]+":"+d.Password) + ":" + values["nonce"] + ":" + d.clientNonce)
	answer := func(method string) string {
		target := method + ":" + d.URI
		if d.chosen != Authentication {
			target += ":" + strings.Repeat("0", 32)
		}
		parts := []string{inHex(secret), values["nonce"], "00000001", d.clientNonce, string(d.chosen), inHex(hash(target))}
		return inHex(hash(strings.Join(parts, ":")))
	}
	d.proof = answer("")
	d.sending, d.getting = d.direction(secret, "client-to-server"), d.direction(secret, "server-to-client")
	response := fmt.Appendf(nil, "charset=utf-8,username=%q,realm=%q,nonce=%q,nc=00000001,cnonce=%q,digest-uri=%q,response=%s,qop=%s",
		d.User, values["realm"], values["nonce"], d.clientNonce, d.URI, answer("AUTHENTICATE"), d.chosen)
	if d.chosen == Privacy {
		response = append(response, ",cipher=rc4"...)
	}
	return response, nil
}

func (d *Digest) direction(secret, way string) direction {
	keys := direction{key: []byte(hash(secret + "Digest session key to " + way + " signing key magic constant"))}
	if d.chosen == Privacy {
		keys.cipher, _ = rc4.NewCipher([]byte(hash(secret + "Digest H(A1) to " + way + " sealing key magic constant"))) // the size is right
	}
	return keys
}

// Protection implements Mechanism.
func (d *Digest) Protection() Protection { return d.agreed }

// Wrap implements Mechanism.
func (d *Digest) Wrap(message []byte) ([]byte, error) {
	code, trailer := d.sending.sign(message)
	wrapped := slices.Concat(message, code)
	if d.sending.cipher != nil {
		d.sending.cipher.XORKeyStream(wrapped, wrapped)
	}
	return append(wrapped, trailer...), nil
}

// Unwrap implements Mechanism.
func (d *Digest) Unwrap(wrapped []byte) ([]byte, error) {
	size := len(wrapped) - codeSize - trailerSize
	if size < 0 {
		return nil, errTampered
	}
	if sealed := wrapped[:size+codeSize]; d.getting.cipher != nil {
		d.getting.cipher.XORKeyStream(sealed, sealed)
	}
	if code, trailer := d.getting.sign(wrapped[:size]); !hmac.Equal(wrapped[size:], slices.Concat(code, trailer)) {
		return nil, errTampered
	}
	return wrapped[:size], nil
}

func (d *direction) sign(message []byte) (code, trailer []byte) {
	trailer = binary.BigEndian.AppendUint32([]byte{0, 1}, d.sequence)
	d.sequence++
	mac := hmac.New(md5.New, d.key)
	mac.Write(trailer[2:])
	mac.Write(message)
	return mac.Sum(nil)[:codeSize], trailer
}

func hash(text string) string {
	sum := md5.Sum([]byte(text))
	return string(sum[:])
}

func inHex(text string) string { return hex.EncodeToString([]byte(text)) }

func items(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

// directives reads name=value pairs, whose values may be quoted.
func directives(text string) map[string]string {
	values := map[string]string{}
	for text != "" {
		name, rest, _ := strings.Cut(strings.TrimLeft(text, ", "), "=")
		end := ","
		if strings.HasPrefix(rest, `"`) {
			rest, end = rest[1:], `"`
		}
		values[name], text, _ = strings.Cut(rest, end)
	}
	return values
}
