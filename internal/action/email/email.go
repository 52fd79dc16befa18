// Package email is the email action.
package email

import (
	"cmp"
	"context"
	"mime"
	"net/mail"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/props"
	"github.com/howdah-dev/howdah/internal/settings"
)

// Oozie's codes.
const (
	codeNoRecipient = "EM001"
	codeSender      = "EM002"
	codeAddress     = "EM004"
	codeSend        = "EM007"
	codeAttachment  = "EM008"
)

// Type is the email action.
func Type(server settings.Mail) action.Type {
	s := relay{server.WithDefaults()}
	kind := action.Type{Plan: s.plan}
	if server.Host != "" {
		kind.Check = s.check
	}
	return kind
}

func faultf(code, format string, args ...any) error {
	return model.Faultf(model.SeverityError, code, format, args...)
}

func (s relay) plan(_ context.Context, call *action.Call) (*action.Plan, error) {
	d := &delivery{relay: s, body: call.Body, home: call.Paths.Home, message: gomail.NewMsg(gomail.WithNoDefaultUserAgent())}
	// known is the text of an element, or nothing if only a real run can tell it.
	known := func(name string) string {
		if text := call.Body.Child(name).Text(); !call.Preview || !strings.Contains(text, "${") {
			return text
		}
		return ""
	}
	if len(splitAddresses(call.Body.Child("to").Text())) == 0 {
		return nil, faultf(codeNoRecipient, "<to> names nobody")
	}
	if err := s.addressMessage(d.message, known); err != nil {
		return nil, err
	}
	contentType, _, err := mime.ParseMediaType(cmp.Or(known("content_type"), "text/plain"))
	if err != nil || !strings.Contains(contentType, "/") {
		return nil, faultf(codeSend, "the <content_type> %q is not a type such as text/plain or text/html", known("content_type"))
	}
	d.message.Subject(subject(call.Body))
	d.message.SetBodyString(gomail.ContentType(contentType), call.Body.Child("body").Text())
	for _, name := range props.List(known("attachment")) {
		file, err := s.findAttachment(call.Paths, name)
		if err != nil {
			return nil, err
		}
		d.attachments = append(d.attachments, file)
	}
	return &action.Plan{Operations: []action.Operation{transmit{d}, commit{d}}}, nil
}

// subject is one line, though an error message in it may have several.
func subject(body *model.Field) string {
	lines := strings.FieldsFunc(body.Child("subject").Text(), func(r rune) bool { return r == '\r' || r == '\n' })
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}

func (s relay) addressMessage(message *gomail.Msg, text func(element string) string) error {
	from, err := mail.ParseAddress(s.From)
	if err != nil {
		return faultf(codeSender, "mail.from is %q, which is no address", s.From)
	}
	message.FromMailAddress(from)
	domain := from.Address[strings.LastIndex(from.Address, "@"):]
	for _, header := range []gomail.AddrHeader{gomail.HeaderTo, gomail.HeaderCc, gomail.HeaderBcc} {
		element := strings.ToLower(string(header))
		var addresses []*mail.Address
		for _, item := range splitAddresses(text(element)) {
			full := item
			if !strings.ContainsFunc(item, func(r rune) bool { return r == '@' || r > '~' }) {
				full += domain // Oozie takes the bare name of an account
			}
			address, err := mail.ParseAddress(full)
			if err != nil {
				return faultf(codeAddress, "%q in <%s> is no address; write name@example.org, with commas between several", item, element)
			}
			addresses = append(addresses, address)
		}
		if len(addresses) > 0 {
			message.SetAddrHeaderFromMailAddress(header, addresses...)
		}
	}
	return nil
}

// splitAddresses splits at commas and semicolons, Chinese ones too, that are not in a quoted name.
func splitAddresses(list string) (items []string) {
	start, quoted := 0, false
	for at, r := range list + "," {
		if r == '"' {
			quoted = !quoted
		}
		if at == len(list) || !quoted && strings.ContainsRune(",;，；", r) {
			if item := strings.TrimSpace(list[start:at]); item != "" {
				items = append(items, item)
			}
			start = at + len(string(r))
		}
	}
	return items
}
