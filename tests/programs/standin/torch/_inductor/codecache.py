import base64
import hashlib


def code_hash(text):
    return "c" + base64.b32encode(hashlib.sha256(text.encode()).digest())[:51].decode().lower()
