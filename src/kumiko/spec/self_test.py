"""What the built-in self-test must arrive at.

Each program ends its test with a 32-byte digest of everything that it computed. The constant holds
bytes 0-1, 8-9, 16-17 and 24-25 of that digest, the first as its lowest byte. The tests recompute
every value with independent implementations.
"""

DIGESTS = {
    "LightSaber": 0x5BD39F0B945DA42F,
    "Saber": 0x80773EB92B021062,
    "FireSaber": 0xB3A5904F27FC6081,
    "ML-KEM-512": 0xFC6218E60557BF32,
    "ML-KEM-768": 0x630A95B55BAF180D,
    "ML-KEM-1024": 0x92185DDC58F0E754,
    "ML-DSA-44": 0xE4668AB8B76DC0BE,
    "ML-DSA-65": 0x9E94FB564AC2EF14,
    "ML-DSA-87": 0x1BCF82397D147002,
    "Dilithium2": 0xA721F7AD79710EA0,
    "Dilithium3": 0xA59226B5E2185DAA,
    "Dilithium5": 0xF3E542C7476CF895,
    "SHA3-256": 0x8AF5A4275F99432B,
    "SHA3-512": 0xB38228C6265AE1FE,
    "SHAKE128": 0x188D92D87527B41D,
    "SHAKE256": 0x352A95577AC2B4F5,
}
