package dialect

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

// The options have PostgreSQL's names and meanings, so that an operator learns one set.
var tlsOptions = []string{"sslmode", "sslrootcert", "sslcert", "sslkey"}

// TLS reads a URL's options, with the modes that the engine allows, the first of which is its default. The configuration is nil for "disable".
// Any other option is an error, since a driver's own could undo the guard, and a misspelt one would leave the traffic in the clear.
func TLS(address *url.URL, modes ...string) (config *tls.Config, mode string, err error) {
	options, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return nil, "", errors.New("the URL's options are malformed; write them as ?name=value&name=value")
	}
	for name := range options {
		if !slices.Contains(tlsOptions, name) {
			return nil, "", fmt.Errorf("the URL cannot have the option %.40q; its options are %s", name, strings.Join(tlsOptions, ", "))
		}
	}
	if mode = options.Get("sslmode"); mode == "" && len(options) > 0 {
		mode = "verify-full" // whoever names a certificate expects it to be used
	}
	if mode = cmp.Or(mode, modes[0]); !slices.Contains(modes, mode) {
		return nil, "", fmt.Errorf("sslmode takes one of %s", strings.Join(modes, ", "))
	} else if mode == "disable" {
		return nil, mode, nil
	}

	config = &tls.Config{ServerName: address.Hostname(), InsecureSkipVerify: mode != "verify-full"}
	if path := options.Get("sslrootcert"); path != "" {
		certificates, err := os.ReadFile(path)
		if err != nil {
			return nil, "", fmt.Errorf("sslrootcert: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, "", fmt.Errorf("sslrootcert: %s has no certificate in PEM form", path)
		}
	}
	if mode == "verify-ca" || mode == "require" && config.RootCAs != nil {
		config.VerifyConnection = func(state tls.ConnectionState) error { return verifyChain(state.PeerCertificates, config.RootCAs) }
	}
	if options.Has("sslcert") || options.Has("sslkey") {
		own, err := tls.LoadX509KeyPair(options.Get("sslcert"), options.Get("sslkey"))
		if err != nil {
			return nil, "", fmt.Errorf("sslcert and sslkey: %w", err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, mode, nil
}

// verifyChain checks who signed a certificate, and not which host it names.
func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	_, err := chain[0].Verify(options)
	return err
}
