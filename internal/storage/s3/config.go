package s3

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// S3's own limits.
const (
	smallestPart = 5 << 20
	largestPart  = 5 << 30
	mostParts    = 10_000
	longestPage  = 1000
)

// config is a bucket's fs.s3a.* settings. The defaults are S3A's.
type config struct {
	endpoint, region                   string
	pathStyle, bulkDelete, conditional bool
	partSize, copyInParts, blockSize   int64
	listPage, deletePage               int64
	encryption                         types.ServerSideEncryption
	encryptionKey                      *string
}

// settingsOf looks fs.s3a.NAME up as a bucket sees it.
func settingsOf(bucket string, setting func(string) string) func(string) string {
	return func(name string) string {
		own := "fs.s3a.bucket." + bucket + strings.TrimPrefix(name, "fs.s3a")
		return cmp.Or(strings.TrimSpace(setting(own)), strings.TrimSpace(setting(name)))
	}
}

func readConfig(setting func(string) string) (config, error) {
	var problems []error
	size := func(name string, standard, least, most int64) int64 {
		value, err := tree.Size(setting, name, standard)
		problems = append(problems, err)
		return min(max(value, least), most)
	}
	c := config{
		endpoint:    cmp.Or(setting("fs.s3a.endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")),
		pathStyle:   strings.EqualFold(setting("fs.s3a.path.style.access"), "true"),
		bulkDelete:  !strings.EqualFold(setting("fs.s3a.multiobjectdelete.enable"), "false"),
		conditional: !strings.EqualFold(setting("fs.s3a.create.conditional.enabled"), "false"),
		partSize:    size("fs.s3a.multipart.size", 64<<20, smallestPart, largestPart),
		copyInParts: size("fs.s3a.multipart.threshold", 128<<20, smallestPart, largestPart),
		blockSize:   size("fs.s3a.block.size", 32<<20, 1, 1<<40),
		listPage:    size("fs.s3a.paging.maximum", longestPage, 1, longestPage),
		deletePage:  size("fs.s3a.bulk.delete.page.size", 250, 1, longestPage),
	}
	problems = append(problems, c.locate(setting), c.encrypt(setting))
	return c, errors.Join(problems...)
}

// locate leaves the region empty if only Amazon can tell it.
func (c *config) locate(setting func(string) string) error {
	c.region = setting("fs.s3a.endpoint.region")
	if c.endpoint == "" {
		return nil
	}
	if !strings.Contains(c.endpoint, "://") {
		scheme := "https://"
		if strings.EqualFold(setting("fs.s3a.connection.ssl.enabled"), "false") {
			scheme = "http://"
		}
		c.endpoint = scheme + c.endpoint
	}
	address, err := url.Parse(c.endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("the S3 endpoint is neither a host nor an http:// or https:// address")
	}
	if address.Host == "s3.amazonaws.com" { // it stands for every region
		c.endpoint = ""
		return nil
	}
	if rest, amazon := strings.CutSuffix(strings.TrimSuffix(address.Host, ".cn"), ".amazonaws.com"); amazon {
		rest = strings.TrimSuffix(rest, ".vpce")
		c.region = cmp.Or(c.region, strings.TrimPrefix(rest[strings.LastIndexByte(rest, '.')+1:], "s3-"))
	}
	c.region = cmp.Or(c.region, usualRegion())
	return nil
}

func usualRegion() string {
	return cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
}

func (c *config) encrypt(setting func(string) string) error {
	switch method := cmp.Or(setting("fs.s3a.encryption.algorithm"), setting("fs.s3a.server-side-encryption-algorithm")); strings.ToUpper(method) {
	case "":
		return nil
	case "AES256":
		c.encryption = types.ServerSideEncryptionAes256
		return nil
	case "SSE-KMS":
		c.encryption = types.ServerSideEncryptionAwsKms
	case "DSSE-KMS":
		c.encryption = types.ServerSideEncryptionAwsKmsDsse
	default:
		return fmt.Errorf("the S3 encryption %s is not supported; AES256, SSE-KMS and DSSE-KMS are", method)
	}
	if key := cmp.Or(setting("fs.s3a.encryption.key"), setting("fs.s3a.server-side-encryption.key")); key != "" {
		c.encryptionKey = &key
	}
	return nil
}

// findCredentials returns the first source that has keys, or nil if the bucket is not set up.
// The machine's role is asked for only if a provider of it is named.
func findCredentials(setting func(string) string) (aws.CredentialsProvider, error) {
	named := setting("fs.s3a.aws.credentials.provider")
	isGap := func(r rune) bool { return r == ',' || r <= ' ' }
	for _, class := range strings.FieldsFunc(cmp.Or(named, "SimpleAWSCredentialsProvider,EnvironmentVariableCredentialsProvider"), isGap) {
		var key, secret, token string
		switch class[strings.LastIndexByte(class, '.')+1:] {
		case "SimpleAWSCredentialsProvider", "TemporaryAWSCredentialsProvider":
			key, secret, token = setting("fs.s3a.access.key"), setting("fs.s3a.secret.key"), setting("fs.s3a.session.token")
		case "EnvironmentVariableCredentialsProvider":
			key, secret, token = os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
		case "AnonymousAWSCredentialsProvider":
			return aws.AnonymousCredentials{}, nil
		case "IAMInstanceCredentialsProvider", "InstanceProfileCredentialsProvider":
			return aws.NewCredentialsCache(ec2rolecreds.New()), nil
		default:
			return nil, fmt.Errorf("fs.s3a.aws.credentials.provider names %s, which is not supported", class)
		}
		if key != "" && secret != "" {
			return credentials.NewStaticCredentialsProvider(key, secret, token), nil
		} else if key != "" || secret != "" {
			return nil, errors.New("S3 needs both an access key and a secret key, and only one is set")
		}
	}
	if named != "" || setting("fs.s3a.endpoint") != "" {
		return nil, errors.New("there are no keys for S3; set fs.s3a.access.key and fs.s3a.secret.key, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return nil, nil
}
