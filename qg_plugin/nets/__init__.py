"""The networks. They need torch, never fairseq."""
