"""`Core`: the coprocessor as a Python object. Every call runs on the simulated RTL."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Self

from kumiko import files, messages
from kumiko.errors import CoreError, InputError
from kumiko.messages import Message, as_bytes
from kumiko.sim import bus
from kumiko.sim.driver import Driver, Outcome, Request
from kumiko.sim.timeline import Timeline
from kumiko.spec import isa, profiles, schemes
from kumiko.spec.registers import Command, Control, Error, Lock, Operation, Origin, Register, Window

MAX_DIGEST = 1 << 28
_XOF_DEFAULTS = {"SHAKE128": 32, "SHAKE256": 64}  # bytes for their full strength
_INPUT_ERRORS = {
    Error.BAD_PUBLIC_KEY: "the {} public key fails FIPS 203's modulus check",
    Error.BAD_SECRET_KEY: "the {} secret key fails FIPS 203's hash check",
    Error.NO_KEY: "the core holds no {} secret key; pass one, or run keygen first",
    Error.LOCKED: "the core is locked against running this program as {}",
}


class Core:
    """One build of the core, powered up and reset. Use it in a `with` block, or `close` it.

    `profile` is a name or a `Config`, and other keywords override its options. `wave` names a VCD
    file for the whole run. `power_up_seed` picks the random state at power-up. The first use of a
    build compiles it; with `lazy` that waits for the first operation.
    """

    def __init__(
        self,
        profile: str | profiles.Config = profiles.DEFAULT_PROFILE,
        *,
        wave: str | os.PathLike[str] | None = None,
        count_toggles: bool = False,
        power_up_seed: int = 1,
        lazy: bool = False,
        **options: object,
    ) -> None:
        if isinstance(profile, profiles.Config):
            options = asdict(profile) | options
            profile = profiles.DEFAULT_PROFILE
        self.config = profiles.resolve(profile, **options)
        families = (*self.config.schemes, schemes.Hash.family)
        self.algorithms = tuple(each.name for each in schemes.ALGORITHMS if each.family in families)
        self._wave = None if wave is None else Path(wave)
        if self._wave:
            files.check_outputs([self._wave])
        self._count_toggles, self._seed = count_toggles, power_up_seed
        self._driver: Driver | None = None
        self._closed = False
        self._last = Outcome()
        self._origin = Origin.ROM
        self._instructions: Sequence[int] = ()
        if not lazy:
            self.power_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def power_up(self) -> Driver:
        """Starts the simulation unless it runs. The driver's `bus` gives raw register access."""
        if self._closed:
            raise CoreError("the core is closed")
        if self._driver is None:
            named = (name for name, each in profiles.PROFILES.items() if each == self.config)
            label = next((f"profile {name}" for name in named), "this build")
            model = bus.design(self.config, bool(self._wave or self._count_toggles), label)
            self._driver = Driver(bus.Bus(model, self._seed, self._wave, self._count_toggles))
        return self._driver

    def close(self) -> None:
        driver, self._driver, self._closed = self._driver, None, True
        if driver:
            with driver.lock:
                driver.bus.close()

    @property
    def cycles(self) -> int:
        """Of the last operation, as the RTL counted them from the command to done."""
        return self._last.cycles

    @property
    def total_cycles(self) -> int:
        """Of the last operation, from its first bus transfer to its last."""
        return self._last.total_cycles

    @property
    def toggles(self) -> int | None:
        """Bit changes of all named signals during the last operation, with `count_toggles`."""
        return self._last.toggles if self._count_toggles else None

    @property
    def timeline(self) -> Timeline:
        """What each unit did in the last operation (for a long message, from its last piece)."""
        return self._last.timeline

    def require(self, alg: str) -> None:
        """Raises InputError unless this build runs the algorithm."""
        name = schemes.lookup(alg).name
        if name not in self.algorithms:
            built = ", ".join(self.config.schemes)
            raise InputError(f"{name} is not in this build, whose schemes are: {built}")

    def keygen(
        self, alg: str, coins: bytes | None = None, export: bool = True, *, pairwise: bool = False
    ) -> tuple[bytes, bytes | None]:
        """A key pair. The core holds the secret key, and gives it out only with `export`.

        With `pairwise` the core also checks the pair by using it.
        """
        scheme = schemes.scheme(alg)
        signs = isinstance(scheme, schemes.Signature)
        public = Window.SIGN_PUBLIC if signs else Window.KEM_PUBLIC
        secret = Window.SIGN_SECRET if signs else Window.KEM_SECRET
        results = self._run(
            scheme,
            Operation.KEYGEN,
            Command.EXPORT_KEY(bool(export)) | Command.PAIRWISE(bool(pairwise)),
            {Window.COINS: _coins(scheme, coins, scheme.keygen_coins)},
            {public: scheme.pk_bytes} | ({secret: scheme.sk_bytes} if export else {}),
        ).results
        return results[public], results.get(secret)

    def encaps(self, alg: str, pk: bytes, coins: bytes | None = None) -> tuple[bytes, bytes]:
        """A ciphertext and the shared secret in it."""
        scheme = schemes.kem(alg)
        inputs = {
            Window.KEM_PUBLIC: _sized(scheme, "a public key", pk, scheme.pk_bytes),
            Window.COINS: _coins(scheme, coins, scheme.encaps_coins),
        }
        sizes = {Window.CIPHERTEXT: scheme.ct_bytes, Window.SHARED: scheme.ss_bytes}
        results = self._run(scheme, Operation.ENCAPS, 0, inputs, sizes).results
        return results[Window.CIPHERTEXT], results[Window.SHARED]

    def decaps(self, alg: str, sk: bytes | None, ct: bytes) -> bytes:
        """The shared secret, or the implicit-rejection secret. `sk=None` uses the held key."""
        scheme = schemes.kem(alg)
        inputs = _secret_key(scheme, Window.KEM_SECRET, sk)
        inputs[Window.CIPHERTEXT] = _sized(scheme, "a ciphertext", ct, scheme.ct_bytes)
        sizes = {Window.SHARED: scheme.ss_bytes}
        return self._run(scheme, Operation.DECAPS, 0, inputs, sizes).results[Window.SHARED]

    def sign(
        self,
        alg: str,
        sk: bytes | None,
        message: Message,
        context: bytes = b"",
        prehash: str | None = None,
        deterministic: bool = False,
        coins: bytes | None = None,
    ) -> bytes:
        """A signature of bytes, or of a binary file of any size. `sk=None` uses the held key."""
        scheme = schemes.signature(alg)
        m_prime = messages.framed(scheme, message, context, prehash)
        return self._sign(scheme, sk, m_prime, deterministic, coins)

    def sign_internal(
        self,
        alg: str,
        sk: bytes | None,
        m_prime: Message,
        deterministic: bool = False,
        coins: bytes | None = None,
    ) -> bytes:
        """FIPS 204's Sign_internal: the message is taken as it is, with no framing."""
        scheme = schemes.signature(alg)
        return self._sign(scheme, sk, messages.parts(m_prime), deterministic, coins)

    def sign_mu(
        self,
        alg: str,
        sk: bytes | None,
        mu: bytes,
        deterministic: bool = False,
        coins: bytes | None = None,
    ) -> bytes:
        """Signs a message representative that was computed elsewhere."""
        scheme = schemes.signature(alg)
        mu = _sized(scheme, "mu", mu, scheme.mu_bytes)
        return self._sign(scheme, sk, mu, deterministic, coins)

    def verify(
        self,
        alg: str,
        pk: bytes,
        message: Message,
        sig: bytes,
        context: bytes = b"",
        prehash: str | None = None,
    ) -> bool:
        """False for any bad signature, also one of the wrong length."""
        scheme = schemes.signature(alg)
        return self._verify(scheme, pk, messages.framed(scheme, message, context, prehash), sig)

    def verify_internal(self, alg: str, pk: bytes, m_prime: Message, sig: bytes) -> bool:
        return self._verify(schemes.signature(alg), pk, messages.parts(m_prime), sig)

    def verify_mu(self, alg: str, pk: bytes, mu: bytes, sig: bytes) -> bool:
        scheme = schemes.signature(alg)
        return self._verify(scheme, pk, _sized(scheme, "mu", mu, scheme.mu_bytes), sig)

    def hash(self, alg: str, data: Message, length: int | None = None) -> bytes:
        """A digest. SHAKE128 gives 32 bytes and SHAKE256 gives 64, unless `length` is given."""
        function = schemes.hash_function(alg)
        if length is None:
            length = function.digest_bytes or _XOF_DEFAULTS[function.name]
        if not isinstance(length, int) or not 0 <= length <= MAX_DIGEST:
            raise InputError(f"a digest's length is 0 to {MAX_DIGEST:,} bytes, not {length!r}")
        if function.digest_bytes not in (None, length):
            raise InputError(f"{function.name} gives {function.digest_bytes} bytes, not {length}")
        outcome = self._run(
            function, Operation.HASH, 0, {}, {Window.DIGEST: length}, messages.parts(data)
        )
        return outcome.results[Window.DIGEST]

    def self_test(self, alg: str) -> None:
        """Runs the built-in known-answer test, and raises CoreError if it fails.

        It costs the held key of the algorithm's kind.
        """
        self._run(schemes.lookup(alg), Operation.SELF_TEST, 0, {}, {})

    def zeroize(self) -> None:
        """Clears every RAM and both held keys."""
        self.power_up().control(Control.ZEROIZE())

    def reset(self) -> None:
        """Pulses the reset pin, which clears the lock too."""
        self.power_up().reset()

    @contextmanager
    def program(self, words: Iterable[int] | None, *, issue: bool = False) -> Iterator[Self]:
        """In this block, operations run the given instructions instead of the ROM's.

        They are loaded into the program RAM (None keeps what is there), or with `issue` are
        written one by one in each operation. The algorithm's name still gives the sizes.
        """
        if not self.config.programmable:
            raise InputError("programs of your own need a build with programmable=true")
        listed = list(words or ())
        if not all(isinstance(word, int) and 0 <= word < 2**64 for word in listed):
            raise InputError("an instruction is a number of 64 bits")
        if words is not None and not issue:
            if not 0 < len(listed) <= isa.PROGRAM_WORDS:
                raise InputError(f"a program has 1 to {isa.PROGRAM_WORDS} words, not {len(listed)}")
            with _unless_locked():
                image = b"".join(word.to_bytes(8, "little") for word in listed)
                self.power_up().fill(Window.PROGRAM, image)
        before = self._origin, self._instructions
        self._origin, self._instructions = (Origin.HOST, listed) if issue else (Origin.RAM, ())
        try:
            yield self
        finally:
            self._origin, self._instructions = before

    def lock(self, alg: str) -> None:
        """Until reset, takes no new instructions, and runs the loaded program only as `alg`."""
        code = isa.ALGORITHMS.index(schemes.lookup(alg).name)
        with _unless_locked():
            self.power_up().bus.write_word(Register.LOCK, Lock.LOCKED() | Lock.ALGORITHM(code))

    def _sign(
        self,
        scheme: schemes.Signature,
        sk: bytes | None,
        subject: bytes | Iterator[bytes],
        deterministic: bool,
        coins: bytes | None,
    ) -> bytes:
        inputs = _secret_key(scheme, Window.SIGN_SECRET, sk)
        if not deterministic:
            inputs[Window.COINS] = _coins(scheme, coins, scheme.sign_coins)
        elif coins is not None and any(_coins(scheme, coins, scheme.sign_coins)):
            raise InputError("deterministic signing takes no coins")
        flags = Command.DETERMINISTIC(bool(deterministic))
        sizes = {Window.SIGNATURE: scheme.sig_bytes}
        outcome = self._run(scheme, Operation.SIGN, flags, inputs, sizes, subject)
        return outcome.results[Window.SIGNATURE]

    def _verify(
        self, scheme: schemes.Signature, pk: bytes, subject: bytes | Iterator[bytes], sig: bytes
    ) -> bool:
        self.require(scheme.name)
        inputs = {
            Window.SIGN_PUBLIC: _sized(scheme, "a public key", pk, scheme.pk_bytes),
            Window.SIGNATURE: as_bytes(sig, "a signature"),
        }
        if len(inputs[Window.SIGNATURE]) != scheme.sig_bytes:
            self._last = Outcome()
            return False
        return self._run(scheme, Operation.VERIFY, 0, inputs, {}, subject).error == Error.OK

    def _run(
        self,
        algorithm: schemes.Algorithm,
        operation: Operation,
        flags: int,
        inputs: dict[Window, bytes],
        results: dict[Window, int],
        subject: bytes | Iterator[bytes] | None = None,
    ) -> Outcome:
        """`subject` is mu as bytes, or a message as a stream."""
        self.require(algorithm.name)
        if isinstance(subject, bytes):
            inputs[Window.MU], subject = subject, None
            flags |= Command.EXTERNAL_MU()
        command = Command.OPERATION(operation) | Command.ORIGIN(self._origin) | flags
        command |= Command.ALGORITHM(isa.ALGORITHMS.index(algorithm.name))
        request = Request(command, inputs, results, subject, self._instructions)
        self._last = outcome = self.power_up().run(request)
        error = outcome.error
        if error in _INPUT_ERRORS:
            raise InputError(_INPUT_ERRORS[error].format(algorithm.name))
        if error != Error.OK and (operation, error) != (Operation.VERIFY, Error.REJECTED):
            what = f"{algorithm.name} {operation.name.lower()}"
            raise CoreError(f"the core ended {what} with the error {error.name.lower()}")
        return outcome


@contextmanager
def _unless_locked() -> Iterator[None]:
    try:
        yield
    except bus.BusError:
        raise InputError("the core is locked until its next reset") from None


def _sized(scheme: schemes.Scheme, what: str, value: object, size: int) -> bytes:
    data = as_bytes(value, what)
    if len(data) != size:
        raise InputError(f"{what} of {scheme.name} has {size} bytes, not {len(data)}")
    return data


def _coins(scheme: schemes.Scheme, coins: bytes | None, size: int) -> bytes:
    return os.urandom(size) if coins is None else _sized(scheme, "the randomness", coins, size)


def _secret_key(scheme: schemes.Scheme, window: Window, sk: bytes | None) -> dict[Window, bytes]:
    return {} if sk is None else {window: _sized(scheme, "a secret key", sk, scheme.sk_bytes)}
