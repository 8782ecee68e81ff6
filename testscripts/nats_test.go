package testscripts

import (
	"fmt"
	"os"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
	"github.com/rogpeppe/go-internal/testscript"
)

// natsAccounts does what the nsc tool would, with fresh keys, so that the repository holds no secret.
func natsAccounts(script *testscript.TestScript, _ bool, _ []string) {
	newKey := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, err := nkeys.CreatePair(kind)
		script.Check(err)
		public, err := pair.PublicKey()
		script.Check(err)
		return pair, public
	}
	sign := func(claims jwt.Claims, issuer nkeys.KeyPair) string {
		token, err := claims.Encode(issuer)
		script.Check(err)
		return token
	}
	operatorKey, operator := newKey(nkeys.PrefixByteOperator)
	_, system := newKey(nkeys.PrefixByteAccount)
	accountKey, account := newKey(nkeys.PrefixByteAccount)
	unknownKey, _ := newKey(nkeys.PrefixByteAccount)

	withJetStream := jwt.NewAccountClaims(account)
	withJetStream.Limits.JetStreamLimits = jwt.JetStreamLimits{MemoryStorage: jwt.NoLimit, DiskStorage: jwt.NoLimit}
	config := fmt.Appendf(nil, "operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload: {%s: %q, %s: %q}\n",
		sign(jwt.NewOperatorClaims(operator), operatorKey), system,
		system, sign(jwt.NewAccountClaims(system), operatorKey), account, sign(withJetStream, operatorKey))
	script.Check(os.WriteFile(script.MkAbs("operator.conf"), config, 0o600))

	for name, issuer := range map[string]nkeys.KeyPair{"user.creds": accountKey, "stranger.creds": unknownKey} {
		key, user := newKey(nkeys.PrefixByteUser)
		seed, err := key.Seed()
		script.Check(err)
		credentials, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(user), issuer), seed)
		script.Check(err)
		script.Check(os.WriteFile(script.MkAbs(name), credentials, 0o600))
	}
}
