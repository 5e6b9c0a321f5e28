# The host does the TLS of a connection that leaves the sandbox, and checks the server's certificate. Inside the
# sandbox there is no wire to protect. So these classes pass data through as it is.
import errno

from _kernel import call as _call


class _Connection:
    """What SSLSocket and SSLObject have in common."""

    session = None
    session_reused = False

    def getpeercert(self, binary_form=False):
        if self.server_side:
            return None
        if binary_form:
            raise SSLError(SSL_ERROR_SSL, "the server's certificate is checked by the host, and not shown to this sandbox")
        name = self.server_hostname
        return {"subjectAltName": (("DNS", name), ("IP Address", name))[: 1 + name.replace(".", "").isdigit()]} if name else {}

    def selected_alpn_protocol(self):
        return "http/1.1" if "http/1.1" in self.context._alpn_protocols else None

    def get_verified_chain(self):
        return []

    def version(self):
        """The host does not say what it has agreed on with the server."""

    def get_channel_binding(self, cb_type="tls-unique"):
        """See `version`."""

    get_unverified_chain = get_verified_chain
    cipher = shared_ciphers = compression = selected_npn_protocol = version


class SSLSocket(_Connection, socket):
    #: httpx asks this object about the connection.
    _sslobj = property(lambda self: self)

    def __init__(self, *args, **kwargs):
        raise TypeError("SSLSocket does not have a public constructor. Instances are returned by SSLContext.wrap_socket().")

    @classmethod
    def _create(cls, sock, server_side=False, do_handshake_on_connect=True, suppress_ragged_eofs=True,
                server_hostname=None, context=None, session=None):
        if context.check_hostname and not server_side and not server_hostname:
            raise ValueError("check_hostname requires server_hostname")
        self, timeout = cls.__new__(cls), sock.gettimeout()
        socket.__init__(self, sock.family, sock.type, sock.proto, sock.detach())
        self.settimeout(timeout)
        self.context, self.server_side = context, server_side
        self.server_hostname = context._encode_hostname(server_hostname)
        try:
            self.do_handshake()
        except SSLError:
            self.close()
            raise
        return self

    def do_handshake(self, block=False):
        origin = _call("outside_origin", self.fileno())
        if origin and not origin.startswith("https:"):
            raise SSLError(SSL_ERROR_SSL, f"this sandbox allows only {origin} there, which has no TLS")
        if origin and hasattr(self.context, "_certfile_data"):
            raise SSLError(SSL_ERROR_SSL, "this sandbox cannot send a client certificate")

    def connect(self, address):
        super().connect(address)
        self.do_handshake()

    def accept(self):
        connection, address = super().accept()
        return self.context.wrap_socket(connection, server_side=True), address

    def read(self, len=1024, buffer=None):
        return self.recv(len) if buffer is None else self.recv_into(buffer, len)

    def write(self, data):
        return self.send(data)

    def pending(self):
        return 0

    def unwrap(self):
        return self


class SSLObject(_Connection):
    def __init__(self, *args, **kwargs):
        raise TypeError("SSLObject does not have a public constructor. Instances are returned by SSLContext.wrap_bio().")

    @classmethod
    def _create(cls, incoming, outgoing, server_side=False, server_hostname=None, session=None, context=None):
        self = cls.__new__(cls)
        self._incoming, self._outgoing, self.context, self.server_side = incoming, outgoing, context, server_side
        self.server_hostname = context._encode_hostname(server_hostname)
        return self

    def read(self, len=1024, buffer=None):
        if not self._incoming.pending and not self._incoming.eof:
            raise SSLWantReadError(SSL_ERROR_WANT_READ, "The operation did not complete (read)")
        if buffer is None:
            return self._incoming.read(len)
        data = self._incoming.read(min(len, memoryview(buffer).nbytes))
        buffer[: data.__len__()] = data
        return data.__len__()

    def write(self, data):
        return self._outgoing.write(data)

    def pending(self):
        return self._incoming.pending

    def do_handshake(self):
        """There is nothing to agree on."""

    unwrap = do_handshake


def _wrap_bio(self, incoming, outgoing, server_side=False, server_hostname=None, session=None):
    return self.sslobject_class._create(incoming, outgoing, server_side, server_hostname, session, self)


def _set_alpn_protocols(self, protocols):
    self._alpn_protocols = tuple(protocols)


def _load_verify_locations(self, cafile=None, capath=None, cadata=None):
    """The host's own list of authorities is the one that counts."""
    if cafile is None and capath is None and cadata is None:
        raise TypeError("cafile, capath and cadata cannot be all omitted")
    if cafile and not os.path.exists(cafile):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def get_server_certificate(addr, ssl_version=PROTOCOL_TLS_CLIENT, ca_certs=None, timeout=_GLOBAL_DEFAULT_TIMEOUT):
    raise SSLError(SSL_ERROR_SSL, "the server's certificate is checked by the host, and not shown to this sandbox")


SSLContext.sslsocket_class, SSLContext.sslobject_class, SSLContext._alpn_protocols = SSLSocket, SSLObject, ()
SSLContext.wrap_bio, SSLContext.set_alpn_protocols = _wrap_bio, _set_alpn_protocols
SSLContext.load_verify_locations = _load_verify_locations
HAS_NEVER_CHECK_COMMON_NAME = True
