"""The Redis protocol's replies, byte for byte."""

import pytest
from redis_server import RedisServer

WRONGTYPE = "-WRONGTYPE Operation against a key holding the wrong kind of value"


@pytest.fixture
def server(forager):
    return RedisServer(forager)


def resp3(server, script):
    """The replies to the script's inline commands after HELLO 3, with | for CRLF."""
    replies = server.exchange(b"HELLO 3\r\nPING\r\n" + script.encode() + b"\r\n").decode()
    assert replies.startswith("%7\r\n")
    return replies.split("+PONG\r\n", 1)[1].replace("\r\n", "|")


def test_sets_and_keys(server):
    server.check(
        f"""
        SADD s a b a => :2
        sadd s b "c d" => :1
        SISMEMBER s "c d" => :1
        SMISMEMBER s a x => *2|:1|:0
        SCARD s => :3
        SCARD none => :0
        SREM s a x a => :1
        TYPE s => +set
        TYPE none => +none
        BF.ADD s a => {WRONGTYPE}
        BF.ADD b a => :1
        SADD b a => {WRONGTYPE}
        SISMEMBER b a => {WRONGTYPE}
        EXISTS s b none s => :3
        SCAN 0 => *2|$1|0|*2|$1|b|$1|s
        SCAN 0 MATCH [a-c] COUNT 5 => *2|$1|0|*1|$1|b
        SCAN 0 TYPE set => *2|$1|0|*1|$1|s
        SCAN x => -ERR invalid cursor
        TTL s => :-1
        TTL none => :-2
        EXPIRE s 100 XX => :0
        EXPIRE s 100000 => :1
        EXPIRE s 50 GT => :0
        EXPIRE s 9223372036854775807 => -ERR invalid expire time in 'expire' command
        EXPIRE s x => -ERR value is not an integer or out of range
        PERSIST s => :1
        EXPIRE b 0 => :1
        SREM s b "c d" => :2
        DBSIZE => :0
        SADD s => -ERR wrong number of arguments for 'sadd' command
        """
    )
    assert server.exchange(b'NOPE "a\\r\\n+OK"\n').count(b"\n") == 1
    assert b"fingerprints" in server.exchange(b"SMEMBERS s\n")


def test_connection_and_databases(server):
    server.check(
        """
        PING => +PONG
        PING x => $1|x
        ECHO "" => $0|
        CLIENT GETNAME => $-1
        CLIENT SETNAME me => +OK
        CLIENT GETNAME => $2|me
        CLIENT SETINFO LIB-NAME x => +OK
        HELLO 4 => -NOPROTO unsupported protocol version
        CONFIG GET appendonly => *2|$10|appendonly|$3|yes
        COMMAND INFO del => *1|*6|$3|del|:-2|*0|:1|:-1|:1
        SADD s a => :1
        SADD db1:s a => :1
        SELECT 16 => -ERR DB index is out of range
        SELECT 1 => +OK
        SADD s a => :1
        KEYS * => *1|$1|s
        FLUSHDB => +OK
        SELECT 0 => +OK
        DBSIZE => :2
        FLUSHALL => +OK
        DBSIZE => :0
        """
    )
    assert server.exchange(b"QUIT\r\nPING\r\n") == b"+OK\r\n"


def test_transactions(server):
    server.check(
        f"""
        EXEC => -ERR EXEC without MULTI
        MULTI => +OK
        MULTI => -ERR MULTI calls can not be nested
        SADD s a "" => +QUEUED
        BF.ADD s a => +QUEUED
        SCARD s => +QUEUED
        EXEC => *3|:2|{WRONGTYPE}|:2
        MULTI => +OK
        DEL s => +QUEUED
        SCARD => -ERR wrong number of arguments for 'scard' command
        EXEC => -EXECABORT Transaction discarded because of previous errors.
        MULTI => +OK
        DEL s => +QUEUED
        DISCARD => +OK
        SCARD s => :2
        """
    )


def test_bloom(server):
    server.check(
        f"""
        BF.RESERVE b x 10 => -ERR bad error rate
        BF.RESERVE b 1 10 => -ERR error rate must be in the range (0.000000, 1.000000)
        BF.RESERVE b nan 10 => -ERR error rate must be in the range (0.000000, 1.000000)
        BF.RESERVE b 0.1 1.5 => -ERR bad capacity
        BF.RESERVE b 0.1 0 => -ERR capacity must be in the range [1, 1073741824]
        BF.RESERVE b 0.1 10 EXPANSION => -ERR no expansion
        BF.RESERVE b 0.1 10 EXPANSION x => -ERR bad expansion
        BF.RESERVE b 0.1 10 NONSCALING EXPANSION 2 => -Nonscaling filters cannot expand
        BF.RESERVE b 0.1 10 EXPANSION 40000 => -ERR expansion must be in the range [0, 32768]
        BF.RESERVE b 0.1 10 NONSCALNG => -Unknown argument received
        BF.RESERVE b 1e-9 2 NONSCALING => +OK
        BF.RESERVE b 0.1 10 => -ERR item exists
        BF.MADD b x x y z x => *4|:1|:0|:1|-ERR non scaling filter is full
        BF.ADD b x => :0
        BF.ADD b z => -ERR non scaling filter is full
        BF.MEXISTS b x z => *2|:1|:0
        BF.CARD b => :2
        BF.INFO b EXPANSION => *1|$-1
        BF.INFO b x => -Invalid information value
        BF.INFO none => -ERR not found
        BF.CARD none => :0
        BF.RESERVE expansion 1e-9 2 EXPANSION 3 => +OK
        BF.MADD expansion x y z => *3|:1|:1|:1
        BF.INFO expansion CAPACITY => *1|:8
        BF.INFO expansion filters => *1|:2
        BF.INSERT i NOCREATE ITEMS a => -ERR not found
        BF.INSERT i CAPACITY 0 ITEMS a => -Bad capacity
        BF.INSERT i ERROR 2 ITEMS a => -Bad error rate
        BF.INSERT i EXPANSION -1 ITEMS a => -Bad expansion
        BF.INSERT i cat 5 ink a => -Unknown argument received
        BF.INSERT i NOCREATE ITEMS => -ERR wrong number of arguments for 'bf.insert' command
        BF.INSERT i NOCREATE CAPACITY => -ERR wrong number of arguments for 'bf.insert' command
        BF.INSERT i CAPACITY 5 ERROR 0.0001 ITEMS items a a => *3|:1|:1|:0
        TYPE i => +MBbloom--
        CF.ADD i a => {WRONGTYPE}
        CF.EXISTS i a => :0
        BF.SCANDUMP i x => -Second argument must be numeric
        BF.SCANDUMP i 9 => *2|:0|$0|
        BF.SCANDUMP i -9223372036854775808 => *2|:0|$0|
        BF.LOADCHUNK n x a => -ERR Second argument must be numeric
        BF.LOADCHUNK n 2 a => -ERR not found
        """
    )
    replies = resp3(server, "BF.MADD r a a\nBF.INFO b EXPANSION\nBF.INFO b ITEMS")
    assert replies == "*2|#t|#f|%1|+Expansion rate|_|%1|+Number of items inserted|:2|"
    assert server.exchange(b"BF.DEBUG b\n").startswith(b"*2\r\n$6\r\nsize:2\r\n")


def test_cuckoo(server):
    server.check(
        f"""
        CF.RESERVE c x => -Bad capacity
        CF.RESERVE c 10 BUCKETSIZE => -ERR wrong number of arguments for 'cf.reserve' command
        CF.RESERVE c 10 MAXITERATIONS x => -Couldn't parse MAXITERATIONS
        CF.RESERVE c 10 BUCKETSIZE 256 => -BUCKETSIZE: value must be in the range [1, 255]
        CF.RESERVE c 10 EXPANSION -1 => -EXPANSION: value must be in the range [0, 32768]
        CF.RESERVE c 10 BUCKETSIZE 6 => -Capacity must be in the range [2 * BUCKETSIZE, 1073741824]
        CF.RESERVE c 100000 BUCKETSIZE 4 MAXITERATIONS 50 EXPANSION 3 => +OK
        CF.RESERVE c 10 => -ERR item exists
        CF.ADD c a => :1
        CF.ADD c a => :1
        CF.ADDNX c a => :0
        CF.INSERT c ITEMS a b => *2|:1|:1
        CF.INSERTNX c NOCREATE ITEMS b d => *2|:0|:1
        CF.COUNT c a => :3
        CF.DEL c b => :1
        CF.DEL c b => :0
        CF.MEXISTS c a b => *2|:1|:0
        CF.COMPACT c => +OK
        TYPE c => +MBbloomCF
        BF.CARD c => {WRONGTYPE}
        BF.EXISTS c a => :0
        CF.DEL none a => -Not found
        CF.COUNT none a => :0
        CF.COMPACT none => -Cuckoo filter was not found
        CF.INFO none => -ERR not found
        CF.INSERT none NOCREATE ITEMS a => -ERR not found
        CF.INSERT none CAPACITY x ITEMS a => -Bad capacity
        CF.INSERT none CAPACITY 3 ITEMS a => -Capacity must be in the range [cf-bucket-size * 2, 1073741824]
        CF.SCANDUMP c -1 => -Invalid position
        CF.SCANDUMP c 9 => *2|:0|$-1
        CF.LOADCHUNK n 0 a => -Invalid position
        CF.RESERVE full 4 EXPANSION 0 => +OK
        """
    )
    assert resp3(server, "CF.INSERT r ITEMS a\nCF.INSERTNX r ITEMS a\nCF.COUNT r a") == "*1|#t|*1|:0|:1|"
    assert b"items:4 deletes:0 filters:1 max_iterations:50 expansion:4" in server.exchange(b"CF.DEBUG c\n")
    items = [b"%d" % number for number in range(200)]
    assert server.exchange(b"CF.INSERT full ITEMS " + b" ".join(items) + b"\n").count(b":-1") > 100
    assert b"-Filter is full" in server.exchange(b"".join(b"CF.ADD full x%s\n" % item for item in items))
