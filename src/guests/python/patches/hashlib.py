# CPython takes these two from OpenSSL, which this build lacks.
def pbkdf2_hmac(hash_name, password, salt, iterations, dklen=None):
    """Derives a key from a password, as in RFC 8018."""
    import hmac

    size = new(hash_name).digest_size
    dklen = size if dklen is None else dklen
    if iterations < 1 or dklen < 1:
        raise ValueError("iterations and key length must be greater than 0")
    key = b""
    while len(key) < dklen:
        link, block = bytes(salt) + (len(key) // size + 1).to_bytes(4), 0
        for _ in range(iterations):
            link = hmac.digest(password, link, hash_name)
            block ^= int.from_bytes(link)
        key += block.to_bytes(size)
    return key[:dklen]


def scrypt(password, *, salt, n, r, p, maxmem=0, dklen=64):
    """Derives a key from a password, as in RFC 7914."""
    from _kernel import call

    if n < 2 or n & (n - 1):
        raise ValueError("n must be a power of 2.")
    if not 0 < dklen < 2**31:
        raise ValueError("dklen must be greater than 0 and smaller than 2147483647")
    if not 0 <= maxmem < 2**31:
        raise ValueError("maxmem must be positive and smaller than 2147483647")
    if r < 1 or p < 1 or 128 * r * (n + p + 2) > (maxmem or 32 * 2**20):
        raise ValueError("Invalid parameter combination for n, r, p, maxmem.")
    return bytes.fromhex(call("scrypt", memoryview(password).hex(), memoryview(salt).hex(), n, r, p, dklen))
