import numpy as np
import pytest
from scipy import sparse

from naivebayes.estimators import blocks


def build_documents(lengths, n_features=50):
    indptr = np.concatenate([[0], np.cumsum(lengths)])
    indices = np.concatenate([np.arange(length) for length in lengths])
    values = np.arange(1.0, len(indices) + 1)
    return sparse.csr_array((values, indices, indptr), (len(lengths), n_features))


@pytest.mark.parametrize("convert", [sparse.csr_array, sparse.csr_matrix, sparse.csr_array.toarray])
@pytest.mark.parametrize("seed", range(20))
def test_the_blocks_hold_every_row_once_and_none_is_empty(monkeypatch, convert, seed):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(blocks, "BLOCK_SIZE", rng.choice([1, 20, 300]))
    documents = build_documents(rng.choice([0, 0, 1, 50], rng.integers(1, 60)))
    X = convert(documents)
    slices = blocks.split_rows(X, outputs_per_row=rng.choice([0, 3]))
    parts = [sparse.csr_array(blocks.take_rows(X, rows)).toarray() for rows in slices]
    assert all(map(len, parts))
    assert np.array_equal(np.vstack(parts), documents.toarray())


def test_sparse_blocks_have_equal_sizes_when_the_long_documents_come_last(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 1000)
    X = build_documents([1] * 500 + [50] * 10)
    assert [blocks.take_rows(X, rows).nnz for rows in blocks.split_rows(X)] == [500, 500]


def test_a_sparse_block_shares_its_values_and_leaves_the_matrix_unchanged():
    X = build_documents([3, 0, 50, 2])
    expected = X.toarray()
    block = blocks.take_rows(X, slice(1, 3))
    assert np.shares_memory(block.data, X.data)
    assert np.array_equal(block.toarray(), expected[1:3])
    assert np.array_equal(X.toarray(), expected)
