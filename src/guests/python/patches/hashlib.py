# CPython takes this one from OpenSSL, which this build lacks.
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
