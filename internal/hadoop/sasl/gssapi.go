package sasl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// The header of a wrap token of RFC 4121, and its flags.
const (
	headerSize   = 16
	fromAcceptor = 1
	sealed       = 2
)

// Ticket is a client's ticket for one service.
type Ticket struct {
	Client *client.Client
	Ticket messages.Ticket
	Key    types.EncryptionKey
}

// GSSAPI is the mechanism of RFC 4752, which is Kerberos. Its first challenge is empty.
type GSSAPI struct {
	Ticket     Ticket
	Acceptable []Protection

	cipher    etype.EType
	agreed    Protection
	sent, got uint64
}

// Step implements Mechanism.
func (g *GSSAPI) Step(challenge []byte) ([]byte, error) {
	if g.cipher == nil {
		return g.begin()
	}
	if len(challenge) >= headerSize { // the server chooses where its count begins
		g.got = binary.BigEndian.Uint64(challenge[8:])
	}
	// Only the real server can have signed its offer with the ticket's key.
	offer, err := g.Unwrap(challenge)
	if err != nil || len(offer) != 4 {
		return nil, errTampered
	}
	levels := []Protection{Authentication, Integrity, Privacy}
	var offered []Protection
	for bit, level := range levels {
		if offer[0]>>bit&1 == 1 {
			offered = append(offered, level)
		}
	}
	chosen, err := choose(g.Acceptable, offered)
	if err != nil {
		return nil, err
	}
	response, err := g.Wrap([]byte{1 << slices.Index(levels, chosen), 1, 0, 0}) // and a buffer of 64 KiB
	g.agreed = chosen
	return response, err
}

func (g *GSSAPI) begin() (_ []byte, err error) {
	key := g.Ticket.Key
	if key.KeyType == etypeID.RC4_HMAC || key.KeyType == etypeID.DES3_CBC_SHA1_KD {
		return nil, errors.New("the KDC gave a session key of type RC4 or 3DES; allow AES for the service's principal")
	}
	if g.cipher, err = crypto.GetEtype(key.KeyType); err != nil {
		return nil, err
	}
	flags := []int{gssapi.ContextFlagInteg, gssapi.ContextFlagConf, gssapi.ContextFlagSequence, gssapi.ContextFlagReplay}
	token, err := spnego.NewKRB5TokenAPREQ(g.Ticket.Client, g.Ticket.Ticket, key, flags, nil)
	if err != nil {
		return nil, err
	}
	request := token.APReq
	if err := request.DecryptAuthenticator(key); err != nil {
		return nil, err
	}
	g.sent = uint64(request.Authenticator.SeqNumber)
	return token.Marshal()
}

// Protection implements Mechanism.
func (g *GSSAPI) Protection() Protection { return g.agreed }

// Wrap implements Mechanism.
func (g *GSSAPI) Wrap(message []byte) ([]byte, error) {
	header := binary.BigEndian.AppendUint64([]byte{5, 4, 0, 0xff, 0, 0, 0, 0}, g.sent)
	g.sent++
	if g.agreed == Privacy {
		header[2] = sealed
		_, secret, err := g.cipher.EncryptMessage(g.Ticket.Key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, secret...), err
	}
	sum, err := g.cipher.GetChecksumHash(g.Ticket.Key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
	header[5] = byte(len(sum))
	return slices.Concat(header, message, sum), err
}

// Unwrap implements Mechanism.
func (g *GSSAPI) Unwrap(wrapped []byte) ([]byte, error) {
	if len(wrapped) <= headerSize || wrapped[0] != 5 || wrapped[1] != 4 || wrapped[2]&fromAcceptor == 0 || binary.BigEndian.Uint64(wrapped[8:]) != g.got {
		return nil, errTampered
	}
	g.got++
	header, body := wrapped[:headerSize], wrapped[headerSize:]
	extra, rotation := int(binary.BigEndian.Uint16(header[4:])), int(binary.BigEndian.Uint16(header[6:]))%len(body)
	body = slices.Concat(body[rotation:], body[:rotation])
	clear(header[6:8])
	if header[2]&sealed != 0 {
		return g.unseal(header, body, extra)
	}
	clear(header[4:6])
	size := len(body) - extra
	if size < 0 || g.agreed == Privacy ||
		!g.cipher.VerifyChecksum(g.Ticket.Key.KeyValue, slices.Concat(body[:size], header), body[size:], keyusage.GSSAPI_ACCEPTOR_SEAL) {
		return nil, errTampered
	}
	return body[:size], nil
}

func (g *GSSAPI) unseal(header, body []byte, filler int) ([]byte, error) {
	if len(body) < g.cipher.GetConfounderByteSize()+filler+headerSize+g.cipher.GetHMACBitLength()/8 {
		return nil, errTampered
	}
	plain, err := g.cipher.DecryptMessage(g.Ticket.Key.KeyValue, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	if err != nil || !bytes.HasSuffix(plain, header) {
		return nil, errTampered
	}
	return plain[:len(plain)-headerSize-filler], nil
}
