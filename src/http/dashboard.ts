import { Hono } from "hono";
import { compress } from "hono/compress";
import { dashboardAsset, dashboardPage } from "./dashboard-files.ts";

/** The page itself, which holds no data and so needs no token. */
export function dashboardRoutes(): Hono {
  return new Hono()
    .get("/", (c) => {
      const { body, headers } = dashboardPage();
      return c.body(body, 200, headers);
    })
    .get("/assets/:name", compress(), async (c) => {
      const file = await dashboardAsset(c.req.param("name"));
      return file ? c.body(file.body, 200, file.headers) : c.notFound();
    });
}
