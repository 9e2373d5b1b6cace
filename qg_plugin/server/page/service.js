// What the server can read, make and write.

export const service = await (await fetch("api/service")).json();
