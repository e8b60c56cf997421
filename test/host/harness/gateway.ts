import { inject } from "vitest";
import { type GatewayOptions, launchGateway } from "./launch.ts";

/** Starts a gateway with the package that this test run's set-up packed. */
export const startGateway = (options: GatewayOptions) => launchGateway(inject("packed"), options);
