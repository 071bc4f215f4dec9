"""Keeps one python-pkcs11 session open, and answers each line of standard input with one line."""

import sys
from pathlib import Path

import pkcs11
from pkcs11 import Attribute, CertificateType, KeyType, Mechanism, ObjectClass


def generate(session: pkcs11.Session, label: str, parameter_set: str) -> str:
    template = {Attribute.PARAMETER_SET: int(parameter_set)}
    _, private = session.generate_keypair(KeyType.ML_DSA, label=label, id=b"mine", store=True, public_template=template)
    return str(private.id.decode())


def describe(session: pkcs11.Session, label: str) -> str:
    key = session.get_key(ObjectClass.PRIVATE_KEY, label=label)
    flags = (Attribute.LOCAL, Attribute.NEVER_EXTRACTABLE, Attribute.ALWAYS_SENSITIVE, Attribute.EXTRACTABLE)
    return " ".join(str(key[flag]) for flag in flags)


def sign(session: pkcs11.Session, label: str, message: str, parts: str = "whole") -> str:
    key = session.get_key(ObjectClass.PRIVATE_KEY, label=label)
    data = Path(message).read_bytes()
    given = data if parts == "whole" else iter((data[:9], data[9:]))
    return str(key.sign(given, mechanism=Mechanism.ML_DSA).hex())


def store(session: pkcs11.Session, label: str, certificate: str) -> str:
    session.create_object(
        {
            Attribute.CLASS: ObjectClass.CERTIFICATE,
            Attribute.CERTIFICATE_TYPE: CertificateType.X_509,
            Attribute.TOKEN: True,
            Attribute.LABEL: label,
            Attribute.VALUE: Path(certificate).read_bytes(),
        }
    )
    return "stored"


def destroy(session: pkcs11.Session, label: str) -> str:
    found = list(session.get_objects({Attribute.LABEL: label}))
    for each in found:
        each.destroy()
    return str(len(found))


def main(module: str, pin: str) -> None:
    with pkcs11.lib(module).get_token(token_label="Coseal").open(user_pin=pin, rw=True) as session:
        for line in sys.stdin:
            name, *arguments = line.split()
            try:
                print(globals()[name](session, *arguments), flush=True)
            except pkcs11.PKCS11Error as error:
                print(repr(error), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
