# urllib3 warns about any library whose name does not start like this.
OPENSSL_VERSION = "OpenSSL 1.1.1w (not present: the sandbox's host does the TLS)"
HAS_TLSv1_3 = True
