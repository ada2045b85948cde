"""One reply, piece by piece, from each kind of service."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from scripted import error, events

import empathometer as em
from empathometer.models import open_model
from empathometer.questions import Open, Request

REQUEST = Request(b"1234", [{"role": "user", "content": "Hello"}], Open(), "text", False, 50, 0)
BOTH = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def said(provider, *texts):
    if provider == "openai":
        opening = [{"choices": []}, {"choices": [{"delta": {"role": "assistant", "reasoning": "Hmm"}}]}]
        return opening + [{"choices": [{"delta": {"content": text}, "finish_reason": None}]} for text in texts]
    deltas = [{"type": "thinking_delta", "thinking": "Hmm"}, *({"type": "text_delta", "text": text} for text in texts)]
    return [{"type": "message_start", "message": {}}, *({"type": "content_block_delta", "delta": d} for d in deltas)]


def whole(provider, *texts, cut_off=False):
    if provider == "openai":
        last = {"choices": [{"delta": {}, "finish_reason": "length" if cut_off else "stop"}]}
    else:
        last = {"type": "message_delta", "delta": {"stop_reason": "max_tokens" if cut_off else "end_turn"}}
    return events(*said(provider, *texts), last)


def failure(provider):
    return {"error": {"message": "Overloaded"}} | ({"type": "error"} if provider == "anthropic" else {})


@pytest.fixture
def stream(serve):
    def pieces(provider, *replies, into=None):
        given, into = iter(replies), [] if into is None else into
        pieces.server = serve(lambda _: next(given))
        with closing(open_model(f"{provider}/m,base_url={pieces.server.address}")) as model:
            into += model.stream(REQUEST)
        return into

    return pieces


@BOTH
def test_text_comes_in_pieces_and_thinking_does_not(stream, provider):
    assert stream(provider, whole(provider, "I feel", " lost… ")) == ["I feel", " lost… "]
    assert stream.server.calls[0].body["stream"] is True


@BOTH
def test_a_server_that_ignores_or_rejects_streaming_still_answers(stream, provider):
    assert stream(provider, "All at once") == ["All at once"]
    assert stream(provider, error(400, "Verify to stream.", param="stream"), "All at once") == ["All at once"]
    assert "stream" not in stream.server.calls[1].body


@BOTH
def test_a_fault_before_any_text_is_retried(stream, provider):
    replies = error(429, "Busy"), events(*said(provider), failure(provider)), whole(provider, "Hi")
    assert stream(provider, *replies) == ["Hi"]


@BOTH
def test_a_fault_after_some_text_is_an_error_and_repeats_nothing(stream, provider):
    got = []
    with pytest.raises(em.Stopped, match="broke off its reply: Overloaded"):
        stream(provider, events(*said(provider, "I feel"), failure(provider)), "Again", into=got)
    assert (got, len(stream.server.calls)) == (["I feel"], 1)


@BOTH
def test_a_stream_that_ends_early_is_an_error_even_after_a_whole_sentence(stream, provider):
    with pytest.raises(em.Stopped, match="ended before the reply did"):
        stream(provider, events(*said(provider, "I had a plan.")))
    with pytest.raises(em.Stopped, match="length limit"):
        stream(provider, whole(provider, "I had a plan.", cut_off=True))


def test_a_server_may_end_its_stream_with_done_alone(stream):
    sent = events(*said("openai", "Hi"))
    assert stream("openai", replace(sent, body=sent.body + b"data: [DONE]\n\n")) == ["Hi"]


@BOTH
def test_a_piece_is_given_before_the_reply_ends_and_a_lost_connection_is_an_error(provider):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: 9999\r\n\r\n"
    with socket.create_server(("127.0.0.1", 0)) as server:
        model = open_model(f"{provider}/m,base_url=http://127.0.0.1:{server.getsockname()[1]}")
        with ThreadPoolExecutor(1) as pool, closing(model):
            pieces = model.stream(REQUEST)
            first = pool.submit(next, pieces)
            with server.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(head + events(*said(provider, "I feel")).body)
                assert first.result(timeout=30) == "I feel"
            with pytest.raises(em.Stopped, match="broke off"):
                next(pieces)


@BOTH
def test_errors_are_those_of_a_run(stream, provider):
    with pytest.raises(em.InputError, match="has no model 'm'"):
        stream(provider, error(404, "No such model"))
    with pytest.raises(em.Stopped, match=r"Failed \(500\): Down"):
        stream(provider, *[error(500, "Down")] * 5)
    filtered = {"choices": [{"finish_reason": "content_filter"}]}
    refusal = {"type": "message_delta", "delta": {"stop_reason": "refusal"}}
    with pytest.raises(em.Stopped, match="Filtered by the service"):
        stream(provider, events(filtered if provider == "openai" else refusal, *said(provider)))


def test_threads_can_share_a_model_and_leave_a_stream_unread(serve):
    server = serve(lambda _: whole("openai", "a", "b"))
    with closing(open_model(server.model)) as model, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: next(model.stream(REQUEST)), range(4))) == ["a"] * 4
        assert list(model.stream(REQUEST)) == ["a", "b"]
